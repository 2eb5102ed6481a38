import { CREATE_VENV, nodeManager, usualCommands } from "../../config/commands/ecosystems.ts";
import type { Folder } from "../../config/commands/folder.ts";
import { NEVER_COPIED, purposeOf } from "../../config/commands/purpose.ts";
import type { Purpose } from "../../config/commands/purpose-patterns.ts";
import { commandText, splitScript, unquoted } from "../../config/commands/shell.ts";
import { testFilesFor } from "../../config/commands/test-files.ts";
import { bestJobsFirst, isSpecialJob, isVariantJob, withoutRepeats } from "./ci/choose-jobs.ts";
import { type CiCommand, holdsSecret, precedes } from "./ci/commands.ts";
import type { CiJob, Variables } from "./ci/jobs.ts";
import { withOwnVariables } from "./ci/variables.ts";
import { isWithin, type Project } from "./projects.ts";

export const COMMAND_KEYS = ["setup", "test", "test_files", "typecheck", "lint", "build"] as const;

export type CommandKey = (typeof COMMAND_KEYS)[number];

/** One command for the config. */
export interface Line {
  readonly folder: Folder;
  readonly text: string;
  /** A CI job, or the path of a manifest. */
  readonly source: string;
}

export interface ProjectCommands {
  readonly lines: Readonly<Record<CommandKey, readonly Line[]>>;
  /** The commands of CI that the lines stand for. */
  readonly used: readonly CiCommand[];
}

type Checks = Readonly<Record<"test" | "typecheck" | "lint" | "build", readonly CiCommand[]>>;

/** Ecosystems whose test command compiles everything itself, so that a build before it would only double the time. */
const BUILDS_IN_TESTS = ["rust", "go", "jvm"];
/** Ecosystems whose usual install is better than CI's: it keeps the packages inside the worktree. */
const KEEPS_USUAL_INSTALL = ["ruby", "go", "rust"];
export const ENV_EXAMPLES = [".env.example", ".env.sample"];
const ACTIVATE_VENV = ". .venv/bin/activate";
/** Options with which each run of a matrix takes its share of the tests. pytest-split needs both of its own. */
const SHARD_OPTIONS = / --(shard|partition)[= ]\S+| --splits[= ]\d+ --group[= ]\d+| --group[= ]\d+ --splits[= ]\d+/g;

/** A project's commands: those of its CI where they can be copied, and otherwise the usual ones for its manifests. */
export function projectCommands(project: Project, ci: readonly CiCommand[], shared: Variables): ProjectCommands {
  const testJob = project.ciTests[0]?.job;
  const isUsual = (job: CiJob): boolean => job === testJob || !(isSpecialJob(job) || isVariantJob(job));
  const copyable = bestJobsFirst(ci.filter((it) => !it.obstacle && isUsual(it.job)));
  const checks = chooseChecks(project, copyable);
  const preparation = choosePreparation(project, copyable, checks);

  const usual = usualCommands(project.ecosystem, project.folder).verify;
  const linesOf = (key: keyof Checks, fallback: string | undefined): Line[] =>
    checks[key].length > 0
      ? checks[key].map((it) => lineOf(it, checkText(withOwnVariables(it, shared))))
      : usualLines(project, fallback);
  const lines = {
    setup: [...setupLines(project, preparation, shared), ...(testJob ? [] : exampleSettings(project.folder))],
    test: linesOf("test", usual.test),
    test_files: testFilesLines(project, usual.test_files, shared),
    // `go vet` is also a linter, which a project need not pass unless its CI runs it.
    typecheck: linesOf("typecheck", testJob && project.ecosystem.name === "go" ? undefined : usual.typecheck),
    lint: linesOf("lint", usual.lint),
    // If CI tests without a build, none is needed.
    build: linesOf("build", testJob ? undefined : usual.build),
  };
  return {
    lines: project.ecosystem.name === "python" ? inVirtualEnvironment(lines, project.folder) : lines,
    used: [...Object.values(checks).flat(), ...preparation],
  };
}

const belongsTo = ({ folder, ecosystem }: Project, command: CiCommand): boolean =>
  command.ecosystem === ecosystem.name && isWithin(folder.path, command.folder.path);

function chooseChecks(project: Project, copyable: readonly CiCommand[]): Checks {
  const { ecosystem, ciTests } = project;
  const own = (purpose: Purpose): CiCommand[] =>
    copyable.filter((it) => it.purpose === purpose && belongsTo(project, it));
  const typechecks = withoutRepeats(own("typecheck"));
  const builds = withoutRepeats(own("build").filter(({ job }) => job === ciTests[0]?.job));
  return {
    test: ciTests,
    typecheck: ecosystem.name === "rust" ? typechecks.slice(0, 1) : typechecks,
    lint: withoutRepeats(own("lint")),
    build: BUILDS_IN_TESTS.includes(ecosystem.name) ? [] : builds,
  };
}

/** What CI does to the checkout before the checks. The commands of the job that tests come first. */
function choosePreparation({ ecosystem }: Project, copyable: readonly CiCommand[], checks: Checks): CiCommand[] {
  const all = Object.values(checks).flat();
  const isNeeded = (command: CiCommand): boolean => {
    // A server's tests may load the front end's built files, as Laravel's do.
    const buildsFrontEnd = command.purpose === "build" && command.ecosystem === "node" && ecosystem.name !== "node";
    if (buildsFrontEnd) return checks.test.some((test) => precedes(command, test));
    const installs =
      command.purpose === "install" && (isReplacedByUsual(command) || installText(command) !== undefined);
    return (installs || command.purpose === "prepare") && all.some((check) => precedes(command, check));
  };
  const isInTestJob = ({ job }: CiCommand): number => Number(job === checks.test[0]?.job);
  return copyable.filter(isNeeded).sort((a, b) => isInTestJob(b) - isInTestJob(a));
}

function setupLines(project: Project, preparation: readonly CiCommand[], shared: Variables): Line[] {
  const copied = preparation
    .filter((it) => !isReplacedByUsual(it))
    .filter((it, at, all) => !all.slice(0, at).some((earlier) => isSameNodeInstall(earlier, it)));
  // A lint job may install only its linter. With Node, every install is the whole one.
  const isWholeInstall = (it: CiCommand): boolean =>
    it.purpose === "install" &&
    belongsTo(project, it) &&
    (it.job === project.ciTests[0]?.job || it.ecosystem === "node");
  // Setup can run twice in one folder, so `mkdir` must not fail on a folder that exists.
  const textOf = (it: CiCommand): string =>
    (it.purpose === "install" ? installText(it) : undefined) ??
    commandText(withOwnVariables(it, shared)).replace(/(?<=^| )mkdir (?!-)/, "mkdir -p ");
  return [...(copied.some(isWholeInstall) ? [] : usualInstall(project)), ...copied.map((it) => lineOf(it, textOf(it)))];
}

/** An application often cannot start without a `.env`, which git ignores and a fresh worktree lacks. */
function exampleSettings(folder: Folder): Line[] {
  const example = ENV_EXAMPLES.find((name) => folder.has(name));
  return example && !folder.has(".env") ? [{ folder, text: `cp ${example} .env`, source: folder.pathOf(example) }] : [];
}

/** Of several .NET solutions, it restores the one that CI tests: the others may need more than the SDK. */
function usualInstall(project: Project): Line[] {
  const [test] = project.ciTests;
  const solution =
    test?.words[0] === "dotnet" ? test.words.find((it) => /^[^-].*\.sln[fx]?["']?$/.test(it)) : undefined;
  return test && solution
    ? [lineOf(test, `dotnet restore ${solution}`)]
    : usualLines(project, usualCommands(project.ecosystem, project.folder).setup);
}

function testFilesLines(project: Project, usual: string | undefined, shared: Variables): Line[] {
  const [test] = project.ciTests;
  if (!test) return usualLines(project, usual);
  const text = testFilesFor(withOwnVariables(test, shared), project.folder);
  // It repeats a script's text, which may hold a secret.
  if (text !== undefined) return holdsSecret(text) ? [] : [lineOf(test, text.replace(SHARD_OPTIONS, ""))];
  // The usual command may lack an option that CI's has. Go's rarely needs any, even where `make test` wraps it.
  return project.ecosystem.name === "go" ? usualLines(project, usual) : [];
}

const lineOf = ({ folder, job }: CiCommand, text: string): Line => ({ folder, text, source: job.source });

/** A command that the manifests suggest, unless it does something that is never copied. */
function usualLines({ folder, ecosystem }: Project, text: string | undefined): Line[] {
  if (text === undefined || holdsSecret(text)) return [];
  const purposes = splitScript(text).map((command) => purposeOf(command, folder));
  const source = folder.pathOf(folder.names(ecosystem.manifest)[0] ?? "");
  return NEVER_COPIED.some((purpose) => purposes.includes(purpose)) ? [] : [{ folder, text, source }];
}

const isSameNodeInstall = (a: CiCommand, b: CiCommand): boolean =>
  [a, b].every(({ purpose, ecosystem }) => purpose === "install" && ecosystem === "node") &&
  a.folder.path === b.folder.path;

const isReplacedByUsual = ({ purpose, ecosystem = "" }: CiCommand): boolean =>
  purpose === "install" && KEEPS_USUAL_INSTALL.includes(ecosystem);

/** A check must run all the tests, and compile a change to the source, though CI had just compiled. */
function checkText(command: CiCommand): string {
  const words = command.words.filter((word) => !/^--no-(restore|build)$/.test(word));
  return commandText({ ...command, words })
    .replace(SHARD_OPTIONS, "")
    .replace(/ --$/, "");
}

/** CI's install, in a form that leaves the manifests alone and lets the tests see a change. Undefined if it has none. */
function installText(command: CiCommand): string | undefined {
  const { words, folder, ecosystem } = command;
  if (ecosystem === "node") return nodeInstall(words, folder);
  const line = words.join(" ");
  if (line.startsWith("poetry ")) return `POETRY_VIRTUALENVS_IN_PROJECT=1 ${line}`;
  const hasLockfile = folder.upwards().some((it) => it.has("uv.lock"));
  if (/^uv sync(?!.* --(frozen|locked))/.test(line) && hasLockfile) return `${line} --frozen`;
  const packages = /^(?:uv |python[\d.]* -m )?pip3? install (.*)/.test(line)
    ? words.slice(words.indexOf("install") + 1)
    : undefined;
  if (packages === undefined) return line;
  const editable = packages
    .filter((word) => !/^--(user|system)$/.test(word))
    .flatMap((word, at, all) =>
      /^\.(\[|$)/.test(unquoted(word)) && !/^(-e|--editable)$/.test(all[at - 1] ?? "") ? ["-e", word] : [word],
    );
  return `pip install ${editable.join(" ")}`;
}

function nodeInstall(words: readonly string[], folder: Folder): string | undefined {
  const [program = "", ...args] = words;
  // `npm install eslint@8` changes the dependencies, as for a test against an older version.
  if (
    args
      .slice(1)
      .some((word, at) => !word.startsWith("-") && !/^--[\w-]+(timeout|level|concurrency)$/.test(args[at] ?? ""))
  )
    return undefined;
  const flags = args.filter((word) => /^--(ignore-(scripts|engines)|legacy-peer-deps|force|include=\w+)$/.test(word));
  const manager = nodeManager(folder);
  const npm =
    args[0] === "ci" ? "npm ci" : `npm install ${folder.has("package-lock.json") ? "--no-save" : "--no-package-lock"}`;
  const withoutLockfile = program === "bun" ? "bun install --no-save" : `${program} install --no-lockfile`;
  const install =
    program === "npm" ? npm : [manager.name, "ni", "nci"].includes(program) ? manager.setup : withoutLockfile;
  return [install, ...flags].join(" ");
}

/** CI installs into the runner's Python. Each worktree needs an environment of its own instead. */
function inVirtualEnvironment(lines: ProjectCommands["lines"], folder: Folder): ProjectCommands["lines"] {
  const pipInstall = lines.setup.find(({ text }) => /(^|\/)pip install /.test(text));
  if (!pipInstall) return lines;
  const exists = lines.setup.some(({ text }) => text.startsWith(CREATE_VENV));
  const activated = (line: Line): Line => {
    if (/^(\.venv\/|python3 -m venv|cp |touch |mkdir )/.test(line.text)) return line;
    const up = "../".repeat(Math.max(line.folder.upwards().length - folder.upwards().length, 0));
    const down = line.folder.upwards().length < folder.upwards().length ? `${folder.path}/` : "";
    return { ...line, text: `${ACTIVATE_VENV.replace(".venv", `${up}${down}.venv`)} && ${line.text}` };
  };
  const entries = COMMAND_KEYS.map((key) => [key, lines[key].map(activated)] as const);
  const all = { ...lines, ...Object.fromEntries(entries) };
  return exists ? all : { ...all, setup: [{ folder, text: CREATE_VENV, source: pipInstall.source }, ...all.setup] };
}
