import { describe, expect, it } from "vitest";
import { Folder } from "../../src/config/commands/folder.ts";
import { purposeOf } from "../../src/config/commands/purpose.ts";
import { commandText, splitScript } from "../../src/config/commands/shell.ts";
import { testFilesFor } from "../../src/config/commands/test-files.ts";

const folder = (scripts = {}, files = {}) =>
  new Folder(new Map(Object.entries({ "package.json": JSON.stringify({ scripts }), ...files })));

describe("`test_files` keeps what the test script gives its runner", () => {
  it.each([
    [
      "NODE_OPTIONS=--experimental-vm-modules jest",
      "NODE_OPTIONS=--experimental-vm-modules npx --no -- jest --runTestsByPath {files}",
    ],
    [
      "cross-env TZ=UTC jest --config test/jest.js --coverage src",
      "TZ=UTC npx --no -- jest --config test/jest.js --runTestsByPath {files}",
    ],
    [
      "node --experimental-vm-modules node_modules/jest/bin/jest.js",
      "node --experimental-vm-modules node_modules/jest/bin/jest.js --runTestsByPath {files}",
    ],
    ["node --import tsx --test 'test/**/*.ts'", "node --import tsx --test {files}"],
    ["node --import ./hook.js --test test/", "node --import ./hook.js --test {files}"],
    ["vitest --globals --run --coverage.enabled", "npx --no -- vitest run --globals {files}"],
    ["c8 --100 -r lcov node --test", "node --test {files}"],
    ["nyc mocha -r test/env --timeout 5000 --recursive test", "npx --no -- mocha -r test/env --timeout 5000 {files}"],
    ["dotenv -e .env.test -- vitest", "npx --no -- dotenv -e .env.test -- vitest run {files}"],
    ["xo && rollup -c && ava && tsd", "npx --no -- rollup -c && npx --no -- ava {files}"],
    ["npm run unit -- --pool forks", "npx --no -- vitest run --pool forks {files}"],
    ["run-s lint 'uni*'", "npx --no -- vitest run {files}"],
    ["tsc && node --test dist/test", undefined],
    ["npm run check:tsc && mocha", "npx --no -- mocha {files}"],
    ["cd api && jest", undefined],
    ["pnpm -r test", undefined],
    ["npm test", undefined],
  ])("%s", (test, expected) => {
    const [command] = splitScript("npm test");
    expect(testFilesFor(command, folder({ test, unit: "vitest", "check:tsc": "tsc", lint: "eslint ." }))).toBe(
      expected,
    );
  });

  it.each([
    ["uv run pytest -p no:warnings --cov=app --cov-report xml tests/", "uv run pytest -p no:warnings {files}"],
    ["coverage run -m pytest -c ci/pytest.ini", "coverage run -m pytest -c ci/pytest.ini {files}"],
    ["make test", 'go test -race -tags sqlite $(for file in {files}; do dirname "./$file"; done | sort -u)'],
    ["cargo test --all-features", undefined],
  ])("%s", (line, expected) => {
    const Makefile = "test: ## all\r\n\t@$(GO) test -race -tags sqlite -coverprofile c.out ./...\r\n";
    expect(testFilesFor(splitScript(line)[0], folder({}, { Makefile }))).toBe(expected);
  });
});

it.each([
  ["npm run test:types", "typecheck"],
  ["yarn test:format", "lint"],
  ["pnpm tsc --noEmit", "typecheck"],
  ["npm run all", "test"],
  ["npm run covered", "deploy"],
  ["npm run check", "deploy"],
  ["make ci", "deploy"],
  ["bash scripts/test.sh", "deploy"],
  ["./mvnw -B deploy", "deploy"],
  ["npm run wrapped", "deploy"],
  ["npm run guarded", "deploy"],
  ["npm run both", "deploy"],
  ["npm run inline", "deploy"],
  ["npm run same", "deploy"],
  ["just test deploy", "deploy"],
  ["npx vercel@latest --prod", "deploy"],
  ["npm run lint:fix", "rewrite"],
  ["npx playwright test", "browser"],
  ["./mvnw -B package -DskipTests", "build"],
  ["curl https://example.com/install", undefined],
])("`%s` is for %s", (line, purpose) => {
  const scripts = {
    ...{ "test:types": "tsc", "test:format": "prettier -c .", all: "standard --fix && mocha", "lint:fix": "eslint" },
    ...{ covered: "jest && codecov", check: "jest", postcheck: "npm publish" },
    ...{ wrapped: "jest && sh -e scripts/after.sh", guarded: "jest; if true; then npm publish; fi" },
    ...{ both: "concurrently jest 'npm publish'", inline: "jest && sh -c 'npm publish'", same: "make same" },
  };
  const Makefile = "ci: test push\ntest:\n\tgo test\nsame:\n\tgo test\n\n# then\n\tgit push\n";
  const files = { Makefile, "scripts/after.sh": "git push", "scripts/test.sh": "pytest\n./scripts/deploy.sh\n" };
  expect(purposeOf(splitScript(line)[0], folder(scripts, files))).toBe(purpose);
});

it("lifts out of a script only the commands that always run", () => {
  const script = `a "x && y" \\\n  -b # c\nif d; then\n  e\nfi\nf || g\nh 2>&1 | i\n(j)\nk &\nl; cat <<END\nm\nEND`;
  const alone = splitScript(script).filter(({ standsAlone }) => standsAlone);
  expect(alone.map(commandText)).toEqual(['a "x && y" -b', "h", "l"]);
});
