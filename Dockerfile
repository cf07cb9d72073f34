FROM denoland/deno:2.9.6 AS build
WORKDIR /src
COPY deno.json deno.lock ./
COPY lib lib
COPY scripts scripts
COPY tooling tooling
RUN deno task compile

# The C library and nothing else: no shell, no package manager.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /src/dist/decisionscope /decisionscope
USER 65532:65532
ENTRYPOINT ["/decisionscope"]
CMD ["mcp"]
