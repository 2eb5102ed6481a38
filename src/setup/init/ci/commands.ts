import { ECOSYSTEMS, ecosystemsIn, nodeManager } from "../../../config/commands/ecosystems.ts";
import type { Folder } from "../../../config/commands/folder.ts";
import { purposeOf } from "../../../config/commands/purpose.ts";
import type { Purpose } from "../../../config/commands/purpose-patterns.ts";
import { expandScripts } from "../../../config/commands/scripts.ts";
import {
  commandText,
  type ShellCommand,
  splitScript,
  unquoted,
  withoutLaunchers,
} from "../../../config/commands/shell.ts";
import { findSecrets } from "../../../text/secrets.ts";
import { isUnresolved } from "./expressions.ts";
import type { CiJob, CiStep } from "./jobs.ts";

/** One command of a CI job. */
export interface CiCommand extends ShellCommand {
  readonly job: CiJob;
  readonly step: CiStep;
  /** Its place among its job's commands. */
  readonly position: number;
  readonly folder: Folder;
  readonly ecosystem: string | undefined;
  readonly purpose: Purpose | undefined;
  /** Why it cannot be copied, whatever it is for. */
  readonly obstacle: string | undefined;
}

/** Tools that CI often installs with an action, and that GitHub's runner lacks. */
const RARE_TOOLS = /\b(golangci-lint|staticcheck|gotestsum|nextest|llvm-cov|tarpaulin|ginkgo)\b/;
/** nextest with only options that `cargo test` has too. */
const PLAIN_NEXTEST = /^cargo nextest run( --(workspace|all|all-features|all-targets|lib|bins|locked|no-fail-fast))*$/;
const PYTHON_MANAGER =
  /^(python[\d.]* -m )?pip3? install( -\S+)* ["']?((?:poetry|uv|pipenv|pdm|hatch)(?:==[\w.]+)?)["']?$/;

const MAX_COMMANDS_PER_STEP = 100;
/** As in `https://user:password@example.com`. A test database on localhost, or in a service, has no dot in its name. */
const REMOTE_PASSWORD = /:\/\/[^\s/:@]*:[^\s/@$]+@(?!127\.|0\.0\.0\.0)[\w-]+\./;

export const isCheck = ({ purpose }: Pick<CiCommand, "purpose">): boolean =>
  /^(test|lint|typecheck)$/.test(purpose ?? "");

/** Whether one command runs before another, in the same job. */
export const precedes = (one: CiCommand, other: CiCommand): boolean =>
  one.job === other.job && one.position < other.position;

/** A job's commands, each with the folder that it runs in and what it is for. */
export function commandsOf(job: CiJob, root: Folder): CiCommand[] {
  const all = job.steps.flatMap((step) => {
    const commands = commandsInStep(step, root).map(({ command, folder }) => {
      const purpose = purposeOf(command, folder);
      const obstacle = obstacleTo(command, job, step, folder);
      return { ...command, job, step, folder, purpose, obstacle, ecosystem: ecosystemOf(command, folder), position: 0 };
    });
    // What shares a step with a deployment prepares that deployment, unless it is a check.
    const deploys = commands.some(({ purpose }) => purpose === "deploy") || /\b(deploy|publish)/i.test(step.name ?? "");
    return commands.map((it): CiCommand => (deploys && !isCheck(it) ? { ...it, purpose: "deploy" } : it));
  });
  return all.map((command, position) => ({ ...command, position }));
}

/** Follows `cd` and `export`, so that each command can run without those before it. */
function commandsInStep(step: CiStep, root: Folder): { command: ShellCommand; folder: Folder }[] {
  // A line such as `(cd ui && yarn)` changes the folder only for itself.
  const script = (step.run ?? "").replace(/^ *\( *cd ([^()|\n]+)\)$/gm, "pushd $1; popd");
  const exported: string[] = [];
  const pushed: Folder[] = [];
  let current = step.folder === "." ? root : root.at(step.folder);
  let previous = current;
  return splitScript(script)
    .slice(0, MAX_COMMANDS_PER_STEP)
    .flatMap((written) => {
      const command = withVariables(written, step);
      const [program = "", ...args] = command.words;
      if (program === "pushd") pushed.push(current);
      if (program === "popd") current = pushed.pop() ?? current;
      if (program === "cd" || program === "pushd")
        [previous, current] = [current, args[0] === "-" ? previous : current.at(unquoted(args[0] ?? "~"))];
      if (program === "export" && command.standsAlone) exported.push(...args.filter((it) => !it.startsWith("PATH=")));
      if (/^(cd|pushd|popd|export|fi|done|esac|else|then|do|\})$/.test(program)) return [];
      const plain = inPlainForm({ ...command, assignments: [...exported, ...command.assignments] }, current);
      return oneTaskEach(plain.command).map((command) => ({ command, folder: plain.folder }));
    });
}

/** `bin/rails db:test:prepare test test:system` is three commands, with three purposes. */
function oneTaskEach(command: ShellCommand): ShellCommand[] {
  const [program = "", ...tasks] = withoutLaunchers(command.words);
  const runsTests = tasks.some((task) => /^(test|spec)\b/.test(task));
  if (!/^(rails|rake)$/.test(program) || !runsTests || !tasks.every((task) => /^[\w:]+$/.test(task))) return [command];
  return tasks.map((task) => ({ ...command, words: [...command.words.slice(0, -tasks.length), task] }));
}

/** Fills in `$FLAGS` where the step sets it to plain words, so that the command can be recognised. */
function withVariables(command: ShellCommand, { variables }: CiStep): ShellCommand {
  const words = command.words.flatMap((word) => {
    const name = /^\$\{?(\w+)\}?$/.exec(word.replace(/^"(.*)"$/, "$1"))?.[1] ?? "";
    const value =
      Object.hasOwn(variables, name) && isShareable(name, variables[name] ?? "") ? variables[name] : undefined;
    const plain = word.startsWith('"') ? /^[\w=./:,@-]+$/ : /^[\w=./:,@ -]*$/;
    return value !== undefined && plain.test(value) ? value.split(" ").filter(Boolean) : [word];
  });
  return { ...command, words };
}

/** `npm --prefix web test` is `npm test` in `web`. */
function inPlainForm(command: ShellCommand, folder: Folder): { command: ShellCommand; folder: Folder } {
  const [program = "", ...args] = command.words;
  const at = /^(p?npm|yarn|make)$/.test(program)
    ? args.findIndex((it) => /^(--prefix|--cwd|--dir|-C)(=|$)/.test(it))
    : -1;
  if (at < 0) return { command: { ...command, words: withCommonProgram(command.words, folder) }, folder };
  const joined = args[at]?.split("=")[1];
  const words = [program, ...args.toSpliced(at, joined ? 1 : 2)];
  return { command: { ...command, words }, folder: folder.at(unquoted(joined ?? args[at + 1] ?? ".")) };
}

/** The same command for a program that the agents' job has. */
function withCommonProgram(words: readonly string[], folder: Folder): readonly string[] {
  const line = words.join(" ");
  const manager = PYTHON_MANAGER.exec(line)?.[3];
  if (manager) return ["pipx", "install", manager];
  // pnpm's own action gives it a folder for global packages, and an install with npm does not.
  if (/^pnpm (add|i|install) (-g|--global) /.test(line)) return ["npm", "install", ...words.slice(2)];
  if (words[0] === "nr") return [nodeManager(folder).name, "run", ...words.slice(1)];
  return PLAIN_NEXTEST.test(line) ? ["cargo", "test", ...words.slice(3)] : words;
}

function ecosystemOf(command: ShellCommand, folder: Folder): string | undefined {
  const programs = [command, ...expandScripts(command, folder)].map(({ words }) => words[0] ?? "");
  const named = programs.flatMap((program) => ECOSYSTEMS.filter((it) => it.programs.test(program)));
  return (named[0] ?? ecosystemsIn(folder)[0])?.name;
}

export const holdsSecret = (text: string): boolean => findSecrets(text).length > 0 || REMOTE_PASSWORD.test(text);

/** Whether a variable's value may be written into a file. */
export function isShareable(name: string, value: string): boolean {
  return !isUnresolved(value) && !/TOKEN$/i.test(name) && !holdsSecret(value);
}

function obstacleTo(command: ShellCommand, job: CiJob, step: CiStep, folder: Folder): string | undefined {
  const text = commandText(command);
  const variables = [...text.replace(/'[^']*'/g, "").matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = ""]) => name);
  const isKnown = (name: string): boolean =>
    Object.hasOwn(step.variables, name) && isShareable(name, step.variables[name] ?? "");
  const unknown = variables.find((name) => !/^(HOME|PWD|PATH)$/.test(name) && !isKnown(name));
  const started = expandScripts(command, folder).map(commandText).join("\n");
  const tool = RARE_TOOLS.exec(started)?.[1];
  const installsTool = (script = ""): boolean =>
    new RegExp(`(go (install|run|tool)|cargo install) .{0,200}${tool}`).test(script);

  const setsToken = command.assignments.some((word) => /^\w*TOKEN=/i.test(word));
  if (/\bsecrets\./.test(text) || holdsSecret(text) || setsToken) return "it holds a secret";
  if (isUnresolved(text) || isUnresolved(folder.path)) return "it uses a value that only GitHub knows";
  if (unknown !== undefined) return `it needs $${unknown}`;
  if (/^\.\.|[$~]/.test(folder.path)) return "it runs outside the checkout";
  if (!command.standsAlone) return "it is part of a longer script";
  if (step.mayFail) return "CI lets it fail";
  if (!/^((ba)?sh( |$)|$)/.test(step.shell ?? "")) return `it is written for ${step.shell}`;
  if (/^cargo \+|^rustup (default|update|toolchain) .*(beta|nightly)/.test(text)) return "it needs a second toolchain";
  if (/\b[nt]ox\b/.test(started) && purposeOf(command, folder) === "test") return "it hides how each test ends";
  if (tool && !installsTool(started) && !job.steps.some(({ run }) => installsTool(run))) return `it needs ${tool}`;
  return undefined;
}
