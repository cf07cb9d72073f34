/** Stand-ins for npm, JSR and GitHub's releases, with only what publishing asks of them. */
import config from "../../deno.json" with { type: "json" };

const refuse = (status, message) => Response.json({ error: message, message, code: "refused" }, { status });

/** `accepts` is the one credential that may stage. */
export function npmRegistry() {
  const npm = { accepts: "", staged: [], published: [], fetch };
  async function fetch(request, path) {
    if (path.startsWith("/-/npm/v1/oidc/")) {
      return npm.accepts === "trusted" ? Response.json({ token: "trusted" }) : refuse(404, "Not found");
    }
    if (request.method === "GET") {
      if (npm.staged.length + npm.published.length === 0) return refuse(404, "Not found");
      // Staging a new package publishes this placeholder.
      const all = ["0.0.0-stage", ...npm.published];
      const versions = Object.fromEntries(all.map((version) => [version, { name: path.slice(1), version }]));
      return Response.json({ name: path.slice(1), "dist-tags": { latest: all.at(-1) }, versions });
    }
    const isAccepted = request.headers.get("authorization") === `Bearer ${npm.accepts}`;
    if (!isAccepted || !path.startsWith("/-/stage/package/")) return refuse(403, "Not allowed to publish");
    const { access, versions } = await request.json();
    const [version] = Object.keys(versions);
    if (access !== "public") return refuse(402, "A private package needs a paid account");
    // The registry says "published" of a staged version too.
    if (npm.staged.includes(version)) {
      return refuse(409, `Cannot stage previously published version "${version}"`);
    }
    npm.staged.push(version);
    return Response.json({ stageId: crypto.randomUUID() }, { status: 201 });
  }
  return npm;
}

export function jsrRegistry() {
  const jsr = { published: [], fetch };
  async function fetch(request, path) {
    const [, version] = path.split("/versions/");
    if (request.method === "GET") {
      return !version || jsr.published.includes(version) ? Response.json({}) : refuse(404, "Not found");
    }
    await request.bytes();
    jsr.published.push(version);
    return Response.json({ id: config.name, status: "success", error: null });
  }
  return jsr;
}

/** It has immutable releases turned on: a published release's files cannot change. */
export function gitHub(address) {
  const github = { releases: [], fetch };
  const describe = ({ files, ...release }) =>
    Response.json({
      ...release,
      id: 1,
      upload_url: `${address}/repos/OWNER/NAME/releases/1/assets{?name,label}`,
      assets: Object.keys(files).map((name) => ({ name, url: `${address}/assets/${name}` })),
    });

  async function fetch(request, path) {
    const [release] = github.releases;
    if (path === "/graphql") {
      const repository = (await request.text()).includes("RepositoryFindRef")
        ? { ref: { id: "tag" } }
        : { release: release ? { databaseId: 1, isDraft: release.draft } : null };
      return Response.json({ data: { repository } });
    }
    if (path.includes("/releases/tags/") && release?.draft !== false) return refuse(404, "Not Found");
    if (path.includes("/assets")) {
      if (!release.draft) return refuse(422, "Cannot change the assets of an immutable release");
      if (request.method === "DELETE") delete release.files[path.split("/").at(-1)];
      else release.files[new URL(request.url).searchParams.get("name")] = await request.text();
      return Response.json({});
    }
    if (request.method === "POST") github.releases.push({ ...await request.json(), files: {} });
    if (request.method === "PATCH") Object.assign(release, await request.json());
    return describe(github.releases.at(-1));
  }
  return github;
}
