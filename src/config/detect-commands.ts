import * as z from "zod";
import type { Files } from "../text/files.ts";
import type { RunConfig } from "./schema.ts";

/** How a project installs its dependencies and checks itself. */
export interface Commands {
  readonly setup?: string;
  readonly verify: RunConfig["verify"];
}

type Toolchain = (has: (path: string) => boolean, text: (path: string) => string) => Commands | false;

const NODE_MANAGERS = [
  { lock: "pnpm-lock.yaml", name: "pnpm", setup: "pnpm install --frozen-lockfile" },
  { lock: ".yarnrc.yml", name: "yarn", setup: "yarn install --immutable" },
  { lock: "yarn.lock", name: "yarn", setup: "yarn install --frozen-lockfile" },
  { lock: "bun.lock", name: "bun", setup: "bun install --frozen-lockfile" },
  { lock: "bun.lockb", name: "bun", setup: "bun install --frozen-lockfile" },
  { lock: "package-lock.json", name: "npm", setup: "npm ci" },
];

/** Each test runner that a `test` script may start, and the command that runs it on given files. */
const NODE_TEST_RUNNERS: readonly (readonly [RegExp, string])[] = [
  [/\bvitest\b/, "npx --no -- vitest run {files}"],
  [/\bjest\b/, "npx --no -- jest --runTestsByPath {files}"],
  [/^node --test\b/, "node --test {files}"],
];

const PYTHON_FILES = ["pyproject.toml", "setup.py", "requirements.txt"];
const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"];

const names = z.record(z.string(), z.string()).default({});
const packageSchema = z.object({ scripts: names, dependencies: names, devDependencies: names });

const node: Toolchain = (has, text) => {
  if (!has("package.json")) return false;
  let manifest: z.output<typeof packageSchema>;
  try {
    manifest = packageSchema.parse(JSON.parse(text("package.json").trim()));
  } catch {
    return false;
  }
  const { scripts, dependencies, devDependencies } = manifest;
  const manager = NODE_MANAGERS.find(({ lock }) => has(lock));
  const needsInstall = Object.keys({ ...dependencies, ...devDependencies }).length > 0;
  const script = (...wanted: string[]): string | undefined => {
    const name = wanted.find((key) => scripts[key] !== undefined && !scripts[key].includes("no test specified"));
    return name && `${manager?.name ?? "npm"} run ${name}`;
  };
  return {
    setup: manager?.setup ?? (needsInstall ? "npm install --no-package-lock" : undefined),
    verify: {
      test: script("test"),
      test_files: NODE_TEST_RUNNERS.find(([runner]) => runner.test(scripts.test ?? ""))?.[1],
      typecheck: script("typecheck", "type-check", "check-types"),
      lint: script("lint"),
      build: script("build"),
    },
  };
};

const python: Toolchain = (has, text) => {
  if (!PYTHON_FILES.some(has)) return false;
  const extras = /^(tests?|testing|dev) ?= ?\[/m.exec(text("pyproject.toml"))?.[1];
  const own = has("setup.py") || /^\[project\]/m.test(text("pyproject.toml"));
  const wanted = [
    ...REQUIREMENTS.filter(has).map((file) => `-r ${file}`),
    ...(own ? [`-e '.${extras ? `[${extras}]` : ""}'`] : []),
  ];
  const [setup, prefix] = has("uv.lock")
    ? ["uv sync --frozen", "uv run "]
    : has("poetry.lock")
      ? ["POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install", "poetry run "]
      : [`python3 -m venv .venv && .venv/bin/pip install ${[...wanted, "pytest"].join(" ")}`, ".venv/bin/"];
  return { setup, verify: { test: `${prefix}pytest`, test_files: `${prefix}pytest {files}` } };
};

const go: Toolchain = (has) =>
  has("go.mod") && {
    setup: "go mod download",
    verify: {
      test: "go test ./...",
      test_files: 'go test $(for file in {files}; do dirname "./$file"; done | sort -u)',
      typecheck: "go vet ./...",
    },
  };

const rust: Toolchain = (has) =>
  has("Cargo.toml") && { setup: "cargo fetch", verify: { test: "cargo test", typecheck: "cargo check" } };

const ruby: Toolchain = (has) =>
  has("Gemfile") && {
    setup: "bundle config set --local path vendor/bundle && bundle install",
    verify: has(".rspec")
      ? { test: "bundle exec rspec", test_files: "bundle exec rspec {files}" }
      : { test: "bundle exec rake test" },
  };

const php: Toolchain = (has) =>
  has("composer.json") && {
    setup: "composer install --no-interaction",
    verify: { test: "vendor/bin/phpunit", test_files: "vendor/bin/phpunit {files}" },
  };

const java: Toolchain = (has) =>
  (has("gradlew") && { verify: { test: "./gradlew --no-daemon test" } }) ||
  (has("pom.xml") && { verify: { test: `${has("mvnw") ? "./mvnw" : "mvn"} --batch-mode test` } });

const make: Toolchain = (_has, text) => /^test ?:/m.test(text("Makefile")) && { verify: { test: "make test" } };

/** The files that `detectCommands` looks at. */
export const TOOLCHAIN_PATHS: readonly string[] = [
  ...["package.json", ...NODE_MANAGERS.map(({ lock }) => lock)],
  ...[...PYTHON_FILES, ...REQUIREMENTS, "uv.lock", "poetry.lock"],
  ...["go.mod", "Cargo.toml", "Gemfile", ".rspec", "composer.json", "gradlew", "pom.xml", "mvnw", "Makefile"],
];

/** Setup covers every toolchain at the project's root. The verify commands are those of the first one that has tests. */
export function detectCommands(files: Files): Commands {
  const text = (path: string): string => {
    const content = files.get(path);
    return typeof content === "string" ? content : "";
  };
  const found = [rust, go, ruby, php, python, node, java, make]
    .map((toolchain) => toolchain((path) => files.has(path), text))
    .filter((commands) => commands !== false);
  const setup = found.flatMap((commands) => commands.setup ?? []).join(" && ");
  return { setup: setup || undefined, verify: found.find(({ verify }) => verify.test)?.verify ?? {} };
}
