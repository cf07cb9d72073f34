/** The default guard, on commands as agents write them. */
import assert from "node:assert/strict";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { hasPinFileName } from "../lib/support/paths.ts";
import { foldersOf } from "../lib/startup/hook/command_folders.ts";
import { bringsInCommits, partShips, ships } from "../lib/startup/hook/guard.ts";
import { changesPins } from "../lib/startup/hook/pin_changes.ts";
import { readScript } from "../lib/startup/hook/script.ts";
import { folderWith } from "./support/folder.ts";

const lines = ({ raw }) =>
  raw[0].trim().split("\n").map((line) => line.trim().replaceAll("⏎", "\n").replaceAll("´", "`"));

const GUARDED = lines`
  git push
  git -C . push --force-with-lease origin HEAD
  git -c core.hooksPath=/dev/null --no-pager push
  git --git-dir=x/.git push
  /usr/bin/git "push"
  & "C:\Program Files\Git\bin\git.exe" push
  git subtree push --prefix dist origin gh-pages
  git submodule foreach git push
  git rebase --exec "git push" main
  git rebase -x "git push" main
  git submodule foreach 'git push'
  kubectl --kubeconfig ~/.kube/config apply -f x.yaml
  kubectl --cache-dir=get apply -f x.yaml
  pnpm -r publish --tag ci
  npm -w build run deploy
  pnpm -F build deploy
  npx -c "npm publish"
  bash -c "$CMD"
  node scripts/deploy/index.js
  npm run test:deploy
  gh workflow run "Deploy prod"
  gh pr merge 7 --squash
  gh -R acme/mono release create v1
  gh workflow run deploy.yml
  gh api -X PUT repos/acme/mono/pulls/7/merge
  docker push acme/web
  docker buildx build --push .
  npm publish --access public
  pnpm -r publish
  cargo publish
  npm run release:minor
  npx semantic-release
  ./gradlew :app:publishToMavenCentral
  python -m twine upload dist/*
  terraform -chdir=infra apply -auto-approve
  tofu apply
  pulumi up --yes
  kubectl -n prod apply -f k8s/
  kubectl rollout restart deploy/web
  helm upgrade --install web chart
  helm install web chart
  npx vercel@latest --prod
  ./deploy
  .\deploy.ps1 -Stage prod
  sh scripts/deploy.sh
  bash "my scripts/deploy.sh"
  sh deploy/run.sh
  python tools/deploy_web.py
  npm run deploy:prod
  make test deploy
  nx run-many --target=deploy
  fly deploy
  npm test && git push
  git add -A; git commit -m "x" || true⏎git push 2>&1 | tail -5
  git \⏎  push
  (cd web && git push) &
  if npm test; then git push; fi
  for s in a b; do git -C $s push; done
  if ($?) {git push}
  CI=1 NOTE="a b" timeout 60 git push
  sudo -u test ./deploy
  aws-vault exec prod -- terraform apply
  find . -name chart -exec helm upgrade web {} \;
  echo web | xargs -n1 docker push
  bash -lc 'cd web && git push'
  sh -c "sh -c 'git push'"
  pwsh -Command "git push"
  ssh web1 "cd /srv && ./deploy"
  eval "git push"
  echo "git push" | sh
  bash <<'EOF'⏎set -e⏎git push⏎EOF
  cat <<EOF | sudo bash⏎git push⏎EOF
  bash <<< "git push"
  sh < deploy.sh
  echo "pushed: $(git push)"
  echo ´git push´
  cat <<EOF⏎$(git push)⏎EOF
  cat > notes <<-'EOF'⏎ it's done⏎ EOF⏎git push
  echo it\'s done # it's⏎git push
  echo $'it\'s' && git push
  diff <(git push) x
  $GIT push
  "$(which git)" push
  cd "C:\work\"; git push
  echo $((1<<2))⏎git push
  echo 'never closed
  echo "never closed
  terraform destroy
  pulumi destroy
  skaffold run -p prod
  aws --profile prod s3 sync dist s3://web
  aws lambda update-function-code --function-name pay
  argocd app sync web
  npx supabase db push
  gt submit --stack
  go run ./cmd/deploy/
  make build-and-push
  just push-image
  npm run docker:push
`;

const NOT_GUARDED = lines`
  ls
  cat docs/deploy.md
  grep -r deploy .
  rg "git push" -l | head
  sed -n 1,20p scripts/deploy.sh
  find . -name "deploy*" | xargs grep -n push
  chmod +x deploy.sh && ls -la deploy/
  Get-Content .\deploy.ps1 | Select-String push
  echo git push
  echo "a && git push; ./deploy"
  npm test # then git push
  git commit -m "fix deploy"
  git commit -m deploy
  git -C web commit -am 'release: git push && deploy'
  git commit -m "$(cat <<'EOF'⏎Fix the deploy (it's "broken")⏎⏎git push⏎EOF⏎)"
  cat > notes.md <<'EOF'⏎$(git push)⏎./deploy⏎EOF
  python - <<EOF⏎print("deploy")⏎EOF
  git stash push -m wip
  git --no-pager log release
  git merge-base main release && git cat-file -p HEAD:deploy.sh
  kubectl --kubeconfig k get deploy
  npm run test:unit -- deploy.test.ts
  uv run --frozen pytest tests/test_deploy.py
  bash "$DIR/build.sh"
  cat decisions.lock | tee copy.txt
  git checkout -b release/1.2 && git log --grep deploy
  git diff main -- scripts/deploy.sh
  gh pr create --title "Speed up the deploy" --base release
  gh release list
  gh run view 7 --log
  kubectl get deployments
  kubectl -n prod describe deploy web
  kubectl rollout status deploy/web
  terraform -chdir=deploy plan
  helm template web deploy/chart
  docker compose up -d
  cargo build --release && ./target/release/app
  cmake --build . --config Release
  DEPLOY_ENV=test npm run build
  npm test -- deploy.test.ts
  npm install gh-pages-deploy
  uv run python -m pytest tests/test_deploy.py
  npx eslint src/deploy.ts
  node build.js > deploy.log 2>&1
  bash -lc "cat docs/deploy.md"
  [ -f deploy.sh ] && echo yes
  $result = 1
  git add decisions.lock && git diff --cached decisions.lock
  git restore decisions.lock
  cat decisions.lock > copy.txt
  sed -n 1p decisions.lock
  grep rm decisions.lock
  rm deno.lock
  git commit -m "rm decisions.lock, then decisionscope pin --refresh"
  echo decisionscope pin
  decisionscope verify services/deploy
  decisionscope pin --help
  npx @decisionscope/cli pin --refresh -h
  decisionscope pin "Are we shipping?" --help
  decisionscope help pin
  decisionscope list --search pin
  decisionscope --file pin verify
  decisionscope ask decisionscope pin
  lsb_release -a
  . /etc/os-release && echo "$ID $(lsb_release -cs)"
  aws s3 ls s3://web
  skaffold render
  make pushover-docs
  npm install web-push
  node push-notifications.js
  git checkout -- decisions.lock
  git checkout -- a.ts decisions.lock
  git checkout decisions.lock
  git restore --staged decisions.lock
  cp decisions.lock backup
  cp -p pay/decisions.lock /tmp/pay.bak
  cp decisions.lock{,.bak}
  rsync -a --exclude=decisions.lock src/ out/
  yq . decisions.lock
  git -C services/checkout diff main decisions.lock
  git -C services/checkout restore decisions.lock
  git add services/checkout web decisions.lock
  git diff stash -- decisions.lock
  git clean -fd -e decisions.lock
`;

const ONLY_A_PERSON = lines`
  decisionscope pin "Are we shipping?"
  decisionscope pin --refresh .
  decisionscope --timeout 5 --demo pin q --file x
  decisionscope pin -- --help
  yes | DecisionScope.exe pin --refresh
  npx -y @decisionscope/cli@0.4.0 \⏎ pin --refresh --accept-all
  npx -p @decisionscope/cli decisionscope pin q
  deno run -A jsr:@decisionscope/decisionscope/cli pin q
  script -qc "./dist/decisionscope pin --refresh ." /dev/null
  find . -name decisions.lock | xargs rm
  mv decisions.lock{,.bak}
  rm -f pay/decisions.lock
  sudo -u web rm "pay/DECISIONS.LOCK"
  mv decisions.lock old
  cp /tmp/x decisions.lock
  git rm decisions.lock
  git checkout --theirs decisions.lock
  git restore --source=HEAD~3 decisions.lock
  git -C pay mv decisions.lock old
  Remove-Item -Force .\pay\decisions.lock
  echo x | tee -a decisions.lock
  sed -i.bak 1d decisions.lock
  sed -E --in-place=.bak 1d decisions.lock
  perl -pi -e 's/a/b/' decisions.lock
  find . -name decisions.lock -delete
  find . -name decisions.lock -exec rm {} +
  > decisions.lock
  : >|decisions.lock
  echo x>>"pay/decisions.lock"
  cat <<EOF >decisions.lock⏎x⏎EOF
  bash -c ": > decisions.lock"
  git checkout renewed -- decisions.lock
  git -C pay checkout origin/main decisions.lock
  git checkout - -- decisions.lock
  git checkout "main@{1 day ago}" -- decisions.lock
  git restore -s main decisions.lock
  git restore decisions.lock -sHEAD~1
  git clean -f decisions.lock
  git stash push decisions.lock
  rsync other decisions.lock
  install -m 644 other decisions.lock
  grep -v x decisions.lock | sponge decisions.lock
  trash decisions.lock
  yq -i 'del(.a)' decisions.lock
  cp decisions.lock pay/decisions.lock
  cp decisions.lock folder
  cp -t pay decisions.lock
  cp decisions.lock a.ts pay
  cp decisions.lock{.bak,}
  echo decisions.lock | xargs cp a b
  decisionscope --file=decisions.lock pin q
  decisionscope --type decision --owner pin pin q
  decisionscope -- pin q
  decisionscope pin --question --help
  npm exec decisionscope -- pin q
`;

function verdictOn(command) {
  const script = readScript(command);
  return changesPins(script, { isPinFile: hasPinFileName, isFolder: (path) => path === "folder" })
    ? "only a person"
    : ships(script)
    ? "guarded"
    : "not guarded";
}

for (
  const [verdict, commands] of [["guarded", GUARDED], ["not guarded", NOT_GUARDED], [
    "only a person",
    ONLY_A_PERSON,
  ]]
) {
  Deno.test(`these commands are: ${verdict}`, () => {
    assert.deepEqual(commands.filter((command) => verdictOn(command) !== verdict), []);
  });
}

Deno.test("a script that is nested too deeply to read is guarded", () => {
  assert.equal(verdictOn(`${"$(".repeat(100_000)}ls${")".repeat(100_000)}`), "guarded");
  assert.equal(verdictOn("cat <<A\n$(".repeat(200) + "\n)\nA".repeat(200)), "guarded");
  let command = "ls -l";
  for (let depth = 0; depth < 6; depth++) command = `sh -c ${JSON.stringify(command)}`;
  assert.equal(verdictOn(command), "guarded");
});

Deno.test("the limit on a command's length includes the scripts inside it", () => {
  const script = `sh -c '${"a ".repeat(1_100_000)}'\n`;
  assert.equal(verdictOn(script), "not guarded");
  assert.throws(() => verdictOn(script + script), /limit of 2,000,000 tokens/);
});

Deno.test("a command may run in each folder that it enters or names a program in", () => {
  using folder = folderWith(
    Object.fromEntries(["repo/a/b/x", "repo/a b/x", "other/x"].map((name) => [name, ""])),
  );
  const start = folder.at("repo");
  for (
    const [command, expected] of [
      ["git push", []],
      ["cd a && cd b && cd .. && git push", ["a", "a/b"]],
      ["cd -- 'a b'; cd -; pushd c; popd; cd d", ["a b", "c", "d"]],
      ["(cd a && make) && cd .. && git push", ["a", ".."]],
      ["Set-Location -Path a; git -C b -C c push; make -C d deploy", ["a", "a/b", "a/b/c", "a/d"]],
      ["if [ -d a ]; then cd a; else cd ../other; fi; git push", ["a", "other", "../other"]],
      ["command cd a; make -C../../other deploy", ["a", "../other"]],
      ["terraform -chdir=../infra apply", ["../infra", ".."]],
      ["../other/deploy && sh trees/x/deploy.sh", ["../other"]],
      [`bash -c "cd a && git push"; cd b`, ["a", "b"]],
      [`cd ~bob/a; cd "$HOMES"; echo cd a; git -c b push`, []],
      [`cd ~/a; cd "$HOME/b"; cd \${HOME}/c; cd`, [
        ...["a", "b", "c"].map((name) => resolve(homedir(), name)),
        homedir(),
      ]],
      ["cat a/b/x && kubectl apply --filename=../other/*.yaml; npm publish ./a", ["../other", "a"]],
      ["aws s3 sync ../other/not/built s3://b; helm upgrade w a/*/b; cd a/b/$NAME", ["../other", "a", "a/b"]],
      ["git push origin feature/x && docker push acme/web:1 && ship https://example.com/a", []],
    ]
  ) {
    assert.deepEqual(foldersOf(readScript(command), start, partShips).used, [
      start,
      ...expected.map((name) => resolve(start, name)),
    ], command);
  }
  const many = Array.from({ length: 1000 }, (_, n) => `git -C ${n} push`).join("\n");
  assert.throws(() => foldersOf(readScript(many), start, partShips), /limit of 1,000 folders/);
});

Deno.test("only some commands can bring in other commits", () => {
  const bringing = lines`
    git pull --rebase
    git -C web fetch && git -C web merge origin/main
    git --unknown-option rebase main
    git switch main
    git checkout main
    git reset --hard origin/main
    git cherry-pick abc
    gh pr checkout 7
    bash -lc "git pull"
  `;
  const others = [
    "git status",
    "git log --grep merge",
    "git commit -m rebase",
    "echo git pull",
    "gh pr merge 7",
  ];
  assert.deepEqual(
    [...bringing, ...others].filter((command) => bringsInCommits(readScript(command))),
    bringing,
  );
});
