import { CREATE_VENV, nodeManager, usualCommands } from "../../config/commands/ecosystems.ts";
import type { Folder } from "../../config/commands/folder.ts";
import { purposeOf } from "../../config/commands/purpose.ts";
import { commandText, splitScript, unquoted } from "../../config/commands/shell.ts";
import { testFilesFor } from "../../config/commands/test-files.ts";
import { bestJobsFirst, isSpecialJob, isVariantJob, withoutRepeats } from "./ci/choose-jobs.ts";
import type { CiCommand } from "./ci/commands.ts";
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

/** Their test command compiles everything itself, so a build before it would only double the time. */
const BUILDS_IN_TESTS = ["rust", "go", "jvm"];
/** Their usual install keeps the packages inside the worktree, which CI's has no need to. */
const KEEPS_USUAL_INSTALL = ["ruby", "go", "rust"];
const ACTIVATE_VENV = ". .venv/bin/activate";

/** A project's commands: those of its CI where they can be copied, and otherwise the usual ones for its manifests. */
export function projectCommands(project: Project, ci: readonly CiCommand[], shared: Variables): ProjectCommands {
  const { folder, ecosystem, ciTests } = project;
  const [firstTest] = ciTests;
  const isUsual = (job: CiJob): boolean => job === firstTest?.job || !(isSpecialJob(job) || isVariantJob(job));
  const copyable = bestJobsFirst(ci.filter((it) => !it.obstacle && isUsual(it.job)));
  const own = copyable.filter((it) => it.ecosystem === ecosystem.name && isWithin(folder.path, it.folder.path));
  const ofPurpose = (purpose: string): CiCommand[] => withoutRepeats(own.filter((it) => it.purpose === purpose));
  const builds = own.filter((it) => it.purpose === "build" && it.job === firstTest?.job);
  const checks = {
    test: ciTests,
    typecheck: ofPurpose("typecheck").slice(0, ecosystem.name === "rust" ? 1 : undefined),
    lint: ofPurpose("lint"),
    build: BUILDS_IN_TESTS.includes(ecosystem.name) ? [] : withoutRepeats(builds),
  };

  const checkCommands = Object.values(checks).flat();
  const precedes = (command: CiCommand, check: CiCommand): boolean =>
    command.job === check.job && ci.indexOf(command) < ci.indexOf(check);
  const steps = copyable
    .filter((it) => /^(install|prepare)$/.test(it.purpose ?? "") && checkCommands.some((check) => precedes(it, check)))
    .sort((a, b) => Number(b.job === firstTest?.job) - Number(a.job === firstTest?.job));
  const copiedSteps = steps
    .flatMap((command) => {
      const text =
        command.purpose === "install" ? installText(command) : commandText(withOwnVariables(command, shared));
      return text === undefined
        ? []
        : [{ command, line: { folder: command.folder, text, source: command.job.source } }];
    })
    .filter(({ command }, at, all) => !all.slice(0, at).some((earlier) => isSameNodeInstall(earlier.command, command)));

  const usual = usualCommands(ecosystem, folder);
  const manifest = folder.pathOf(folder.names(ecosystem.manifest)[0] ?? "");
  const usualLines = (text: string | undefined): Line[] =>
    text === undefined || splitScript(text).some((it) => /^(deploy|browser|rewrite)$/.test(purposeOf(it, folder) ?? ""))
      ? []
      : [{ folder, text, source: manifest }];
  const installsProject = copiedSteps.some(
    ({ command }) =>
      command.purpose === "install" &&
      own.includes(command) &&
      (command.job === firstTest?.job || ecosystem.name === "node"),
  );
  const setup = [...(installsProject ? [] : usualLines(usual.setup)), ...copiedSteps.map(({ line }) => line)];

  const lineOf = (command: CiCommand, text = commandText(forConfig(withOwnVariables(command, shared)))): Line => ({
    folder: command.folder,
    text,
    source: command.job.source,
  });
  const linesOf = (key: keyof typeof checks): Line[] =>
    checks[key].length > 0
      ? checks[key].map((it) => lineOf(it))
      : usualLines(key === "build" && firstTest ? undefined : usual.verify[key]);
  const byFile = firstTest && testFilesFor(withOwnVariables(firstTest, shared), folder);
  // The usual command may lack an option that CI's has. It is right where CI only wraps it, as in `make test`.
  const usualByFile = firstTest === undefined || ecosystem.name === "go" ? usual.verify.test_files : undefined;
  const lines = {
    setup,
    test: linesOf("test"),
    test_files: firstTest && byFile ? [lineOf(firstTest, byFile)] : usualLines(usualByFile),
    typecheck: linesOf("typecheck"),
    lint: linesOf("lint"),
    build: linesOf("build"),
  };
  return {
    lines: ecosystem.name === "python" ? inVirtualEnvironment(lines, folder, manifest) : lines,
    used: [
      ...checkCommands,
      ...steps.filter((it) => it.purpose === "prepare" || isReplacedByUsual(it) || installText(it)),
    ],
  };
}

const isSameNodeInstall = (a: CiCommand, b: CiCommand): boolean =>
  [a, b].every(({ purpose, ecosystem }) => purpose === "install" && ecosystem === "node") &&
  a.folder.path === b.folder.path;

const isReplacedByUsual = ({ purpose, ecosystem = "" }: CiCommand): boolean =>
  purpose === "install" && KEEPS_USUAL_INSTALL.includes(ecosystem);

/** A change to the source must be restored and compiled again, though CI had just done both. */
function forConfig(command: CiCommand): CiCommand {
  return { ...command, words: command.words.filter((word) => !/^--no-(restore|build)$/.test(word)) };
}

/** CI's install, in a form that leaves the manifests alone and lets the tests see a change. Undefined if it has none. */
function installText(command: CiCommand): string | undefined {
  const { words, folder, ecosystem } = command;
  if (isReplacedByUsual(command)) return undefined;
  if (ecosystem === "node") return nodeInstall(words, folder);
  const line = words.join(" ");
  if (line.startsWith("poetry ")) return `POETRY_VIRTUALENVS_IN_PROJECT=1 ${line}`;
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
function inVirtualEnvironment(
  lines: ProjectCommands["lines"],
  folder: Folder,
  manifest: string,
): ProjectCommands["lines"] {
  const usesPip = lines.setup.some(({ text }) => /(^|\/)pip install /.test(text));
  if (!usesPip) return lines;
  const exists = lines.setup.some(({ text }) => text.startsWith(CREATE_VENV));
  const activated = (line: Line): Line => {
    if (/^(\.venv\/|python3 -m venv|cp |touch |mkdir )/.test(line.text)) return line;
    const up = "../".repeat(Math.max(line.folder.upwards().length - folder.upwards().length, 0));
    const down = line.folder.upwards().length < folder.upwards().length ? `${folder.path}/` : "";
    return { ...line, text: `${ACTIVATE_VENV.replace(".venv", `${up}${down}.venv`)} && ${line.text}` };
  };
  const entries = COMMAND_KEYS.map((key) => [key, lines[key].map(activated)] as const);
  const all = { ...lines, ...Object.fromEntries(entries) };
  return exists
    ? all
    : { ...all, setup: [{ folder, text: CREATE_VENV, source: lines.setup[0]?.source ?? manifest }, ...all.setup] };
}
