FROM denoland/deno:2.9.6 AS build
WORKDIR /src
COPY deno.json deno.lock ./
COPY lib lib
COPY scripts scripts
RUN deno task compile
# The final image has no mkdir, and some builders give a new WORKDIR to root.
RUN mkdir /work

# The C library and nothing else: no shell, no package manager.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /src/dist/decisionscope /decisionscope
COPY --from=build /src/dist/THIRD_PARTY_NOTICES.txt /usr/share/doc/decisionscope/
COPY LICENSE /usr/share/doc/decisionscope/
COPY --from=build --chown=65532:65532 /work /work
USER 65532:65532
# Mount a folder here, and name its files by relative paths.
WORKDIR /work
ENTRYPOINT ["/decisionscope"]
CMD ["mcp"]
