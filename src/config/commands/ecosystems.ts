import { quote } from "shlex";
import type { RunConfig } from "../schema.ts";
import type { Folder } from "./folder.ts";
import { purposeOf } from "./purpose.ts";
import type { Purpose } from "./purpose-patterns.ts";
import { splitScript } from "./shell.ts";
import { testFilesFor } from "./test-files.ts";

/** How a project installs its dependencies and checks itself. */
export interface Commands {
  readonly setup?: string;
  readonly verify: RunConfig["verify"];
}

/** A language with its package manager. */
export interface Ecosystem {
  readonly name: string;
  /** The files that mark one of its projects. */
  readonly manifest: RegExp;
  /** Its programs, as a command starts. */
  readonly programs: RegExp;
  /** The usual commands for a folder that has the manifest. `test_files` is derived from `test`. */
  readonly commands: (folder: Folder) => Commands;
}

export const NODE_MANAGERS = [
  { lock: "pnpm-lock.yaml", name: "pnpm", setup: "pnpm install --frozen-lockfile" },
  { lock: ".yarnrc.yml", name: "yarn", setup: "yarn install --immutable" },
  { lock: "yarn.lock", name: "yarn", setup: "yarn install --frozen-lockfile" },
  { lock: "bun.lock", name: "bun", setup: "bun install --frozen-lockfile" },
  { lock: "bun.lockb", name: "bun", setup: "bun install --frozen-lockfile" },
  { lock: "package-lock.json", name: "npm", setup: "npm ci" },
];
const WITHOUT_LOCKFILE: Readonly<Record<string, string>> = {
  npm: "npm install --no-package-lock",
  pnpm: "pnpm install --no-lockfile",
  yarn: "yarn install --no-lockfile",
};

/** The folder's package manager, and the install that leaves its lockfile alone. A workspace's lockfile lies above. */
export function nodeManager(folder: Folder): { name: string; setup: string } {
  const owners = folder
    .upwards()
    .filter((it) => it === folder || it.has("pnpm-workspace.yaml") || it.packageJson()?.workspaces);
  const declared = owners.map((it) => it.packageJson()?.packageManager?.split("@")[0]).find(Boolean);
  const locked = owners.flatMap((it) => NODE_MANAGERS.filter(({ lock }) => it.has(lock)));
  const name = declared !== undefined && Object.hasOwn(WITHOUT_LOCKFILE, declared) ? declared : "npm";
  return locked.find((it) => it.name === declared) ?? locked[0] ?? { name, setup: WITHOUT_LOCKFILE[name] ?? "" };
}

/** The usual names of the scripts for each check, best first. */
const SCRIPT_NAMES = {
  test: /^(test|test[:-](unit|ci|node)|unit)$/,
  typecheck: /^(type-?check|tsc|types|(check|test|lint)[:-](types?|typecheck|ts|tsc|typescript)|types?[:-]check)$/,
  lint: /^(lint|(check|test)[:-]lint|lint[:-](check|ci|js))$/,
  build: /^build$/,
} satisfies Partial<Record<Purpose, RegExp>>;

function nodeCommands(folder: Folder): Commands {
  const manifest = folder.packageJson();
  if (!manifest) return { verify: {} };
  const manager = nodeManager(folder);
  const script = (purpose: keyof typeof SCRIPT_NAMES): string | undefined =>
    Object.entries(manifest.scripts)
      .filter(([name, body]) => SCRIPT_NAMES[purpose].test(name) && !body.includes("no test specified"))
      .map(([name]) => `${manager.name} run ${name}`)
      .sort((a, b) => a.length - b.length)
      .find((line) => splitScript(line).every((command) => purposeOf(command, folder) === purpose));
  const hasDependencies = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).length > 0;
  const needsInstall = hasDependencies || manifest.workspaces !== undefined || "lock" in manager;
  const hasTestScript = manifest.scripts.test?.includes("no test specified") === false;
  const test = script("test") ?? (hasTestScript ? `${manager.name} run test` : undefined);
  return {
    setup: needsInstall ? manager.setup : undefined,
    verify: { test, typecheck: script("typecheck"), lint: script("lint"), build: script("build") },
  };
}

export const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt"];
export const CREATE_VENV = "python3 -m venv .venv";

function pythonCommands(folder: Folder): Commands {
  const project = folder.text("pyproject.toml");
  const section = (name: string): string =>
    project.split(/^(?=\[[a-z])/m).find((it) => it.startsWith(`[${name}]`)) ?? "";
  const forTests = (name: string): string | undefined =>
    /^(tests?|testing) ?= ?\[/m.exec(section(name))?.[1] ?? /^(dev) ?= ?\[/m.exec(section(name))?.[1];
  const [extra, group] = [forTests("project.optional-dependencies"), forTests("dependency-groups")];
  const isPackage = folder.has("setup.py") || section("project") !== "";
  const usesDjangoRunner =
    folder.has("manage.py") && ![project, ...REQUIREMENTS.map((it) => folder.text(it))].join().includes("pytest");
  const wanted = [
    ...REQUIREMENTS.filter((file) => folder.has(file)).map((file) => `-r ${file}`),
    ...(isPackage ? [`-e '.${extra ? `[${extra}]` : ""}'`] : []),
    ...(group ? [`--group ${group}`] : []),
    ...(usesDjangoRunner ? [] : ["pytest"]),
  ];
  // `--group` needs pip 25.1.
  const venv = group ? `${CREATE_VENV} --upgrade-deps` : CREATE_VENV;
  const [setup, prefix] = folder.upwards().some((it) => it.has("uv.lock"))
    ? ["uv sync --frozen", "uv run "]
    : folder.has("poetry.lock")
      ? ["POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install", "poetry run "]
      : [`${venv} && .venv/bin/pip install ${wanted.join(" ")}`, ".venv/bin/"];
  return { setup, verify: { test: `${prefix}${usesDjangoRunner ? "python manage.py test" : "pytest"}` } };
}

function rubyCommands(folder: Folder): Commands {
  const runner = folder.has(".rspec")
    ? "rspec"
    : /^\s*gem ["']rails["']/m.test(folder.text("Gemfile"))
      ? "rails test"
      : "rake test";
  return {
    setup: "bundle config set --local path vendor/bundle && bundle install",
    verify: { test: `bundle exec ${runner}` },
  };
}

function jvmCommands(folder: Folder): Commands {
  const maven = `${folder.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode test`;
  const gradle = `${folder.has("gradlew") ? "./gradlew" : "gradle"} --no-daemon test`;
  return { verify: { test: folder.has("pom.xml") && !folder.has("gradlew") ? maven : gradle } };
}

function dotnetCommands(folder: Folder): Commands {
  // dotnet refuses a folder that holds more than one solution or project, so name one.
  const [file = ""] = [/\.slnx?$/, /\.[cf]sproj$/].flatMap((kind) =>
    folder.names(kind).sort((a, b) => a.length - b.length),
  );
  const target = quote(file.replace(/^-/, "./-"));
  return {
    setup: `dotnet restore ${target}`,
    verify: { test: `dotnet test ${target}`, build: `dotnet build ${target}` },
  };
}

/** In the order in which their tests count as the project's own, where one folder has several. */
export const ECOSYSTEMS: readonly Ecosystem[] = [
  {
    name: "rust",
    manifest: /^Cargo\.toml$/,
    programs: /^cargo$/,
    commands: (folder) => {
      const all = /^\[workspace\]/m.test(folder.text("Cargo.toml")) ? " --workspace" : "";
      return { setup: "cargo fetch", verify: { test: `cargo test${all}`, typecheck: `cargo check${all}` } };
    },
  },
  {
    name: "go",
    manifest: /^go\.mod$/,
    programs: /^(go|gofmt|gotestsum|golangci-lint|staticcheck)$/,
    commands: () => ({ setup: "go mod download", verify: { test: "go test ./...", typecheck: "go vet ./..." } }),
  },
  {
    name: "ruby",
    manifest: /^Gemfile$/,
    programs: /^(bundle|(\.\/)?bin\/(rails|rake|rspec|rubocop)|rake|rspec)$/,
    commands: rubyCommands,
  },
  {
    name: "php",
    manifest: /^composer\.json$/,
    programs: /^(composer|php[\d.]*|(\.\/)?vendor\/bin\/.*|phpunit)$/,
    commands: () => ({ setup: "composer install --no-interaction", verify: { test: "vendor/bin/phpunit" } }),
  },
  {
    name: "python",
    manifest: /^(pyproject\.toml|setup\.py|requirements\.txt)$/,
    programs:
      /^(python[\d.]*|pip3?|uvx?|poetry|pipenv|pdm|hatch|pytest|coverage|mypy|pyright|ruff|black|isort|flake8|pylint|alembic|tox|nox)$/,
    commands: pythonCommands,
  },
  { name: "dotnet", manifest: /\.(slnx?|[cf]sproj)$/, programs: /^dotnet$/, commands: dotnetCommands },
  {
    name: "node",
    manifest: /^package\.json$/,
    programs: /^(p?npm|p?npx|yarn|bunx?|node|n[ir]|nci)$/,
    commands: nodeCommands,
  },
  {
    name: "jvm",
    manifest: /^(pom\.xml|gradlew|build\.gradle(\.kts)?)$/,
    programs: /^(\.\/)?(mvnw?|gradlew?)$/,
    commands: jvmCommands,
  },
  {
    name: "make",
    manifest: /^Makefile$/,
    programs: /^$/,
    commands: (folder) => ({ verify: { test: /^test ?:/m.test(folder.text("Makefile")) ? "make test" : undefined } }),
  },
];

export const ecosystemsIn = (folder: Folder): Ecosystem[] =>
  ECOSYSTEMS.filter(({ manifest }) => folder.names(manifest).length > 0);

/** What an ecosystem's manifests in this folder suggest. */
export function usualCommands(ecosystem: Ecosystem, folder: Folder): Commands {
  const { setup, verify } = ecosystem.commands(folder);
  const [test] = splitScript(verify.test ?? "");
  return { setup, verify: { test: verify.test, test_files: test && testFilesFor(test, folder), ...verify } };
}
