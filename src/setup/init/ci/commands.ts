import { posix } from "node:path";
import { ECOSYSTEMS, ecosystemsIn, nodeManager } from "../../../config/commands/ecosystems.ts";
import type { Folder } from "../../../config/commands/folder.ts";
import { purposeOf } from "../../../config/commands/purpose.ts";
import type { Purpose } from "../../../config/commands/purpose-patterns.ts";
import { expandScripts } from "../../../config/commands/scripts.ts";
import { commandText, type ShellCommand, splitScript, unquoted } from "../../../config/commands/shell.ts";
import { findSecrets } from "../../../text/secrets.ts";
import { isUnresolved } from "./expressions.ts";
import type { CiJob, CiStep } from "./jobs.ts";

/** One command of a CI job. */
export interface CiCommand extends ShellCommand {
  readonly job: CiJob;
  readonly step: CiStep;
  readonly folder: Folder;
  readonly ecosystem: string | undefined;
  readonly purpose: Purpose | undefined;
  /** Why it cannot be copied, whatever it is for. */
  readonly obstacle: string | undefined;
}

/** Tools that CI often installs with an action, and that GitHub's runner lacks. */
const RARE_TOOLS = /\b(golangci-lint|staticcheck|gotestsum|nextest|llvm-cov|tarpaulin|ginkgo)\b/;
const PYTHON_MANAGER =
  /^(python[\d.]* -m )?pip3? install( -\S+)* ["']?((?:poetry|uv|pipenv|pdm|hatch)(?:==[\w.]+)?)["']?$/;

/** A job's commands, each with the folder that it runs in and what it is for. */
export function commandsOf(job: CiJob, root: Folder): CiCommand[] {
  return job.steps.flatMap((step) => {
    const script = splitScript(step.run ?? "").map((command) => withVariables(command, step));
    const exported: string[] = [];
    let current = root.at(step.folder);
    const commands = script.flatMap((given): CiCommand[] => {
      const [program, ...args] = given.words;
      if (program === "cd" || program === "pushd") current = current.at(unquoted(args[0] ?? "."));
      if (program === "popd") current = root.at(step.folder);
      if (program === "export" && given.standsAlone) exported.push(...args.filter((word) => !word.startsWith("PATH=")));
      if (/^(cd|pushd|popd|export|fi|done|esac|else|then|do|\})$/.test(program ?? "")) return [];
      const { command, folder } = inPlainForm({ ...given, assignments: [...exported, ...given.assignments] }, current);
      const purpose = purposeOf(command, folder);
      const obstacle = obstacleTo(command, job, step, folder);
      return [{ ...command, job, step, folder, purpose, obstacle, ecosystem: ecosystemOf(command, folder) }];
    });
    // What shares a step with a deployment prepares that deployment, unless it is a check.
    const deploys = commands.some(({ purpose }) => purpose === "deploy") || /\b(deploy|publish)/i.test(step.name ?? "");
    const isCheck = ({ purpose }: CiCommand): boolean => /^(test|lint|typecheck)$/.test(purpose ?? "");
    return commands.map((command) => (deploys && !isCheck(command) ? { ...command, purpose: "deploy" } : command));
  });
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

/** `npm --prefix web test` is `npm test` in `web`, `nr` is the package manager's `run`, and a Python manager is a tool. */
function inPlainForm(command: ShellCommand, folder: Folder): { command: ShellCommand; folder: Folder } {
  const [program = "", ...args] = command.words;
  const at = /^(p?npm|yarn|make)$/.test(program)
    ? args.findIndex((it) => /^(--prefix|--cwd|--dir|-C)(=|$)/.test(it))
    : -1;
  if (at >= 0) {
    const joined = args[at]?.split("=")[1];
    const words = [program, ...args.toSpliced(at, joined ? 1 : 2)];
    return { command: { ...command, words }, folder: folder.at(unquoted(joined ?? args[at + 1] ?? ".")) };
  }
  const manager = PYTHON_MANAGER.exec(command.words.join(" "))?.[3];
  const words = manager
    ? ["pipx", "install", manager]
    : program === "nr"
      ? [nodeManager(folder).name, "run", ...args]
      : command.words;
  return { command: { ...command, words }, folder };
}

function ecosystemOf(command: ShellCommand, folder: Folder): string | undefined {
  const programs = [command, ...expandScripts(command, folder)].map(({ words }) => words[0] ?? "");
  const named = programs.flatMap((program) => ECOSYSTEMS.filter((it) => it.programs.test(program)));
  return (named[0] ?? ecosystemsIn(folder)[0])?.name;
}

/** Whether a variable's value may be written into a file. */
export function isShareable(name: string, value: string): boolean {
  return !isUnresolved(value) && !/TOKEN$/i.test(name) && findSecrets(value).length === 0;
}

function obstacleTo(command: ShellCommand, job: CiJob, step: CiStep, folder: Folder): string | undefined {
  const text = commandText(command);
  const variables = [...text.replace(/'[^']*'/g, "").matchAll(/\$\{?([A-Za-z_]\w*)/g)].map(([, name = ""]) => name);
  const unknown = variables.find(
    (name) => !/^(HOME|PWD|PATH)$/.test(name) && !isShareable(name, step.variables[name] ?? "${{"),
  );
  const started = expandScripts(command, folder).map(commandText).join("\n");
  const tool = RARE_TOOLS.exec(started)?.[1];
  const installs = `${started}\n${job.steps.map(({ run }) => run).join("\n")}`;

  const setsToken = command.assignments.some((word) => /^\w*TOKEN=/i.test(word));
  if (/\bsecrets\./.test(text) || findSecrets(text).length > 0 || setsToken) return "it holds a secret";
  if (isUnresolved(text) || isUnresolved(folder.path)) return "it uses a value that only GitHub knows";
  if (unknown !== undefined) return `it needs $${unknown}`;
  if (posix.isAbsolute(folder.path) || /^\.\.|[$~]/.test(folder.path)) return "it runs outside the checkout";
  if (!command.standsAlone) return "it is part of a longer script";
  if (step.mayFail) return "CI lets it fail";
  if (!/^((ba)?sh( |$)|$)/.test(step.shell ?? "")) return `it is written for ${step.shell}`;
  if (/^cargo \+|^rustup (default|update|toolchain) .*(beta|nightly)/.test(text)) return "it needs a second toolchain";
  if (/\b[nt]ox\b/.test(started) && purposeOf(command, folder) === "test") return "it hides how each test ends";
  if (tool && !new RegExp(`(go (install|run|tool)|cargo install) .*${tool}`).test(installs)) return `it needs ${tool}`;
  return undefined;
}
