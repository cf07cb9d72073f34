name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  DENO_VERSION: 2.9.6

jobs:
  check:
    uses: ./.github/workflows/check.yml

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - name: Check that the tag names this version
        run: deno run --allow-read scripts/release/notes.ts "$GITHUB_REF_NAME"
      - run: deno task compile --all
      - run: deno task package --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --privacy-policy "$PRIVACY_POLICY"
        env:
          PRIVACY_POLICY: ${{ vars.PRIVACY_POLICY }}
      - run: deno run -A scripts/release/server_json.ts dist/release/server.json
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/release
          if-no-files-found: error

  smoke:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      - name: Try the archive and the npm package, and probe the confinement on this target
        run: deno run -A scripts/release/smoke.ts dist/release ${{ matrix.target }}

  # A version on npm or JSR cannot be taken back, so this comes after every check.
  publish:
    needs: [check, smoke]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v7
      - uses: denoland/setup-deno@v2
        with:
          deno-version: ${{ env.DENO_VERSION }}
      # Trusted publishing needs npm 11.5.1 or later, which Node 24 has.
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      - run: deno publish
      - run: npm publish ./dist/release/decisionscope-cli.tgz --provenance --access public
        env:
          # Only the first release needs it: a package must exist before it can trust a workflow.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
      - name: Attach the files to a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          deno run --allow-read scripts/release/notes.ts "$GITHUB_REF_NAME" > dist/notes.md
          gh release create "$GITHUB_REF_NAME" dist/release/* --verify-tag --notes-file dist/notes.md
