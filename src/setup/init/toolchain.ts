import type { Folder } from "../../config/commands/folder.ts";
import { isShareable } from "./ci/commands.ts";
import { isUnresolved } from "./ci/expressions.ts";
import type { CiStep, Variables } from "./ci/jobs.ts";

// The workflow steps that install a project's tools. Caches stay off, so that agents' code cannot poison them.

/** A step for the agents' job. */
export interface ToolchainStep {
  /** What it installs. Of several steps for one tool, the first counts. */
  readonly tool: string;
  readonly step: {
    name?: string;
    uses?: string;
    with?: Variables;
    run?: string;
    "working-directory"?: string;
    env?: Variables;
  };
  /** The version that the step's commit ID stands for. */
  readonly version?: string;
  readonly source: string;
}

type Installer = Omit<ToolchainStep, "source">;

const PINNED = {
  node: {
    uses: "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020",
    version: "v7.0.0",
    off: { "package-manager-cache": "false" },
  },
  python: { uses: "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97", version: "v7.0.0", off: {} },
  go: { uses: "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e", version: "v7.0.0", off: { cache: "false" } },
  java: { uses: "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961", version: "v5.7.0", off: {} },
  dotnet: { uses: "actions/setup-dotnet@a98b56852c35b8e3190ac28c8c2271da59106c68", version: "v6.0.0", off: {} },
  ruby: { uses: "ruby/setup-ruby@0dafeac902942906541bc140009cdbf32665b601", version: "v1.315.0", off: {} },
};

function setUp(tool: keyof typeof PINNED, inputs: Variables): Installer {
  const { uses, version, off } = PINNED[tool];
  const all = { ...inputs, ...off };
  return { tool, version, step: { uses, ...(Object.keys(all).length > 0 ? { with: all } : {}) } };
}

const install = (tool: string, run: string): Installer => ({ tool, step: { name: `Install ${tool}`, run } });
/** A version goes into a shell command only if it is plainly one. */
const at = (separator: string, version = ""): string =>
  /^\d+(\.(\d+|x))*$/.test(version) ? `${separator}${version}` : "";
const exactly = (version = ""): string => (/^\d+\.\d+\.\d+$/.test(version) ? `==${version}` : "");

const pnpm = (version?: string): Installer => install("pnpm", `npm install --global pnpm${at("@", version)}`);
const declaredPnpm = (folder: Folder): string | undefined =>
  /^pnpm@([\d.]+)/.exec(folder.packageJson()?.packageManager ?? "")?.[1];
const bun = (version?: string): Installer => install("Bun", `npm install --global bun${at("@", version)}`);
const uv = (version?: string): Installer => install("uv", `pipx install uv${exactly(version)}`);
const poetry = (version?: string): Installer => install("Poetry", `pipx install poetry${exactly(version)}`);

function rust({ uses = "", with: inputs }: CiStep): Installer | undefined {
  const wanted = inputs.toolchain ?? (uses.startsWith("dtolnay/") ? uses.split("@")[1] : undefined) ?? "";
  const name = /^(stable|beta|nightly[\d-]*|\d\.\d+(\.\d+)?)$/.test(wanted) ? wanted : undefined;
  return name ? install("Rust", `rustup toolchain install ${name} && rustup default ${name}`) : undefined;
}

const only = ({ with: inputs }: CiStep, names: RegExp): Variables =>
  Object.fromEntries(
    Object.entries(inputs).filter(([name, value]) => names.test(name) && value !== "" && isShareable(name, value)),
  );

/** For an action that Swarmgate has no pinned version of, the project's own choice of version is kept. */
const asInCi =
  (names: RegExp) =>
  (step: CiStep): Installer => {
    const inputs = only(step, names);
    return {
      tool: step.uses?.split("@")[0] ?? "",
      step: { uses: step.uses, ...(Object.keys(inputs).length > 0 ? { with: inputs } : {}) },
    };
  };

/** Only these actions are copied, and only these inputs: the others may sign in somewhere, or restore a cache. */
const SETUP_ACTIONS: Readonly<Record<string, (step: CiStep, root: Folder) => Installer | undefined>> = {
  "actions/setup-node": (step) => setUp("node", only(step, /^node-version(-file)?$/)),
  "actions/setup-python": (step) => setUp("python", only(step, /^(python-version(-file)?|allow-prereleases)$/)),
  "actions/setup-go": (step) => setUp("go", only(step, /^go-version(-file)?$/)),
  "actions/setup-java": (step) =>
    setUp("java", { distribution: "temurin", ...only(step, /^(java-version(-file)?|distribution)$/) }),
  "actions/setup-dotnet": (step) => setUp("dotnet", only(step, /^(dotnet-(version|quality)|global-json-file)$/)),
  "ruby/setup-ruby": (step) => setUp("ruby", only(step, /^(ruby-version|rubygems|bundler|working-directory)$/)),
  "pnpm/action-setup": (step, root) => pnpm(step.with.version ?? declaredPnpm(root)),
  "oven-sh/setup-bun": (step) => bun(step.with["bun-version"]),
  "astral-sh/setup-uv": (step) => uv(step.with.version),
  "snok/install-poetry": (step) => poetry(step.with.version),
  "dtolnay/rust-toolchain": rust,
  "actions-rs/toolchain": rust,
  "actions-rust-lang/setup-rust-toolchain": rust,
  "denoland/setup-deno": asInCi(/^deno-version(-file)?$/),
  "shivammathur/setup-php": asInCi(/^(php-version(-file)?|extensions|ini-values|coverage|tools)$/),
  "erlef/setup-beam": asInCi(/^((otp|elixir|rebar3)-version|version-(file|type))$/),
  "arduino/setup-task": asInCi(/^version$/),
  "extractions/setup-just": asInCi(/^just-version$/),
};

const actionOf = (step: CiStep): string => step.uses?.split("@")[0]?.toLowerCase() ?? "";

export const isSetupAction = (step: CiStep): boolean =>
  Object.hasOwn(SETUP_ACTIONS, actionOf(step)) && !isUnresolved(step.uses ?? "");

/** The step that does for the agents' job what this one does for CI. Undefined unless it is a known setup action. */
export function installerFor(step: CiStep, root: Folder): Installer | undefined {
  return isSetupAction(step) ? SETUP_ACTIONS[actionOf(step)]?.(step, root) : undefined;
}

interface VersionFile {
  readonly name: string;
  /** What the file must say, where it serves several tools. */
  readonly mentions?: RegExp;
  readonly unless?: string;
  readonly installer: (path: string, folder: Folder) => Installer;
}

const versionFiles = (names: string, toolVersions: string, installer: VersionFile["installer"]): VersionFile[] => [
  ...names.split(" ").map((name) => ({ name, installer })),
  { name: ".tool-versions", mentions: new RegExp(`^(${toolVersions})\\s`, "m"), installer },
];
const inFolder = ({ path }: Folder): Variables => (path === "." ? {} : { "working-directory": path });

/** Tools that GitHub's Ubuntu image lacks, or whose version a repository pins. */
const VERSION_FILES: readonly VersionFile[] = [
  ...versionFiles(".nvmrc .node-version", "nodejs|node", (path) => setUp("node", { "node-version-file": path })),
  {
    name: "pnpm-lock.yaml",
    installer: (_path, folder) => pnpm(declaredPnpm(folder)),
  },
  { name: ".yarnrc.yml", installer: () => install("Yarn", "npm install --global --force corepack") },
  ...["bun.lock", "bun.lockb"].map((name) => ({ name, installer: () => bun() })),
  ...versionFiles(".python-version", "python", (path) => setUp("python", { "python-version-file": path })).map(
    (it) => ({ ...it, unless: "uv.lock" }),
  ),
  { name: "uv.lock", installer: () => uv() },
  { name: "poetry.lock", unless: "uv.lock", installer: () => poetry() },
  ...versionFiles(".go-version", "golang", (path) => setUp("go", { "go-version-file": path })),
  // go.mod names the oldest Go that will do, which may be years out of support.
  { name: "go.mod", installer: () => setUp("go", { "go-version": "stable" }) },
  ...["rust-toolchain.toml", "rust-toolchain"].map((name) => ({
    name,
    installer: (_path: string, folder: Folder): Installer => ({
      tool: "Rust",
      step: { ...install("Rust", "rustup toolchain install").step, ...inFolder(folder) },
    }),
  })),
  // This action finds either file itself.
  ...versionFiles(".ruby-version", "ruby", (_path, folder) => setUp("ruby", inFolder(folder))),
  { name: "Gemfile.lock", installer: () => setUp("ruby", { "ruby-version": "ruby" }) },
  ...versionFiles(".java-version", "java", (path) =>
    setUp("java", { distribution: "temurin", "java-version-file": path }),
  ),
  { name: "global.json", mentions: /"version"/, installer: (path) => setUp("dotnet", { "global-json-file": path }) },
];

export const VERSION_FILE_NAMES: readonly string[] = VERSION_FILES.map(({ name }) => name);

/** The steps that the version files and lockfiles in these folders call for. */
export function stepsFromFiles(folders: readonly Folder[]): ToolchainStep[] {
  return VERSION_FILES.flatMap(({ name, mentions, unless, installer }) => {
    const folder = folders.find(
      (it) => it.has(name) && (mentions?.test(it.text(name)) ?? true) && !(unless && it.has(unless)),
    );
    return folder ? [{ ...installer(folder.pathOf(name), folder), source: folder.pathOf(name) }] : [];
  });
}
