name: Release

on:
  push:
    tags: ["v*"]
  # A run that is started by hand is a rehearsal: it does everything but publish.
  workflow_dispatch:

concurrency: release-${{ github.ref }}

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
        if: github.event_name == 'push'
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
          overwrite: true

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

  # A version on JSR cannot be taken back, so this comes after every check.
  publish:
    if: github.event_name == 'push'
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
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist/release
      # Staged publishing needs npm 11.15 or later.
      - run: npm install --global npm@11.19.1
      - name: Stage on npm, and publish on JSR and GitHub
        run: deno run -A scripts/release/publish.ts dist/release "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
          NPM_CONFIG_PROVENANCE: true
          # A stage-only token, for the first release alone: a package must exist before it can trust a workflow.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
