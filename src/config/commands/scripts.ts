import picomatch from "picomatch";
import type { Folder } from "./folder.ts";
import { type ShellCommand, splitScript, unquoted, withoutLaunchers } from "./shell.ts";

/** A named task that a command starts: a script of package.json, or a target of make, just, rake or the like. */
export interface Script {
  readonly name: string;
  /** Empty where the definition was not found, as for a script that runs in every package of a workspace. */
  readonly body: string;
  /** What the caller adds to its last command. */
  readonly args: readonly string[];
}

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun|nr)$/;
const MANAGER_COMMANDS = /^(install|i|ci|add|remove|update|up|exec|dlx|audit|config|link|pack|init|why|ls|list|cache)$/;
const IN_OTHER_PACKAGES = /^(-r|-F|-C|-w|-ws|--(recursive|filter|dir|prefix|cwd|workspaces?)(=.*)?|workspaces?)$/;
const TAKES_A_VALUE = /^(-F|-C|--filter|--dir|--prefix|--cwd|--workspace|workspace|--concurrency|-j|--jobs)$/;
const TASK_RUNNER = /^(make|just|task|rake|composer|turbo|lerna|nx|mise|deno)$/;
const TASK_RUNNER_WORDS = /^(run|run-script|run-many|affected|task|workspaces|foreach|exec)$/;
const MAX_DEPTH = 8;

/** The scripts that a command starts. Empty if it starts a program itself. */
export function scriptsOf(command: ShellCommand, folder: Folder): Script[] {
  const words = withoutLaunchers(command.words).map(unquoted);
  const [program = "", ...rest] = words[0] === "node" && words[1] === "--run" ? ["npm", ...words.slice(2)] : words;
  const scripts = folder.packageJson()?.scripts ?? {};
  const matching = (matches: (name: string) => boolean): Script[] =>
    Object.entries(scripts).flatMap(([name, body]) => (matches(name) ? [{ name, body, args: [] }] : []));
  const operands = rest.filter(
    (word, at) => !/^-|=/.test(word) && !TAKES_A_VALUE.test(word) && !TAKES_A_VALUE.test(rest[at - 1] ?? ""),
  );

  if (/^(run-[sp]|npm-run-all2?|concurrently)$/.test(program)) {
    const globs = operands.map((glob) => glob.replace(/^p?npm(:| run )|^yarn[: ]/, "").replaceAll(":", "/"));
    return globs.filter(Boolean).flatMap((glob) => matching((name) => picomatch(glob)(name.replaceAll(":", "/"))));
  }
  if (/^[nt]ox$/.test(program)) {
    const names = rest.filter((_word, at) => /^-[es]$/.test(rest[at - 1] ?? "")).flatMap((list) => list.split(","));
    return (names.length > 0 ? names : ["test"]).map((name) => ({ name, body: "", args: [] }));
  }
  const named = operands.filter((word) => !TASK_RUNNER_WORDS.test(word));
  if (TASK_RUNNER.test(program)) {
    if (/^(composer|deno|mise)$/.test(program) && MANAGER_COMMANDS.test(named[0] ?? "")) return [];
    const targets = /^(make|rake|turbo)$/.test(program) ? named : named.slice(0, 1);
    return targets.map((name) => ({ name, body: program === "make" ? makeRecipe(folder, name) : "", args: [] }));
  }

  const [given] = named;
  if (!PACKAGE_MANAGER.test(program) || given === undefined) return [];
  const saysRun = operands[0]?.startsWith("run") === true;
  if (!saysRun && (MANAGER_COMMANDS.test(operands[0] ?? "") || (program === "bun" && given === "test"))) return [];
  // pnpm runs every script whose name matches `/^test:/`.
  const prefix = /^\/\^([\w:-]+)/.exec(given)?.[1];
  if (prefix !== undefined) return matching((name) => name.startsWith(prefix));
  const name = given === "t" ? "test" : given;
  const position = rest.indexOf(given);
  if (rest.some((word) => IN_OTHER_PACKAGES.test(word))) return [{ name, body: "", args: [] }];
  if (!Object.hasOwn(scripts, name)) return saysRun || name === "test" ? [{ name, body: "", args: [] }] : [];
  const args = withoutLaunchers(command.words).slice(words.length - rest.length + position + 1);
  const hook = (when: string): Script[] => matching((other) => other === `${when}${name}`);
  return [...hook("pre"), { name, body: scripts[name] ?? "", args: args.filter((it) => it !== "--") }, ...hook("post")];
}

/** A target's recipe, after a call of each target that it depends on. */
function makeRecipe(folder: Folder, target: string): string {
  const rules = folder.text("Makefile").matchAll(/^([\w./-]+) *:(?!=)([^\n#]*)[^\n]*((?:\n\t[^\n]*)*)/gm);
  const [, , needs = "", recipe = ""] = [...rules].find(([, name]) => name === target) ?? [];
  const calls = needs.split(/\s+/).filter((name) => /^[\w-]+$/.test(name));
  const lines = recipe
    .replace(/^\t[@+\s-]*/gm, "")
    .replace(/\$\((MAKE|GO)\)/g, (_all, name: string) => name.toLowerCase());
  return [...calls.map((name) => `make ${name}`), lines].join("\n");
}

/** A command, and the names of the scripts through which it is reached, from the outermost. */
export interface ReachedCommand extends ShellCommand {
  readonly through: readonly string[];
}

/** The commands that run in the end, with every script replaced by its body. One with no known body stays as it is. */
export function expandScripts(
  command: ShellCommand,
  folder: Folder,
  through: readonly string[] = [],
): ReachedCommand[] {
  const scripts = scriptsOf(command, folder);
  if (scripts.length === 0) return [{ ...command, through }];
  return scripts.flatMap(({ name, body, args }) => {
    const inner = through.includes(name) || through.length >= MAX_DEPTH ? [] : splitScript(body);
    if (inner.length === 0) return [{ ...command, through: [...through, name] }];
    return inner.flatMap((one, at) => {
      const words = at === inner.length - 1 ? [...one.words, ...args] : one.words;
      const assignments = [...command.assignments, ...one.assignments];
      return expandScripts({ ...one, words, assignments }, folder, [...through, name]);
    });
  });
}
