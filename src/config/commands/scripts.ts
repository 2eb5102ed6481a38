import picomatch from "picomatch";
import type { Folder } from "./folder.ts";
import { isTooLong, type ShellCommand, splitScript, unquoted, withoutLaunchers } from "./shell.ts";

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

const byName = (name: string): Script => ({ name, body: "", args: [] });

/** The arguments that are neither options nor their values. */
const operandsOf = (args: readonly string[]): string[] =>
  args.filter((word, at) => !/^-|=/.test(word) && !TAKES_A_VALUE.test(word) && !TAKES_A_VALUE.test(args[at - 1] ?? ""));

/** The scripts that a command starts. Empty if it starts a program itself. */
export function scriptsOf(command: ShellCommand, folder: Folder): Script[] {
  if (isTooLong(command.words)) return [];
  const bare = withoutLaunchers(command.words);
  const [program = "", ...quoted] = bare[0] === "node" && bare[1] === "--run" ? ["npm", ...bare.slice(1)] : bare;
  const args = quoted.map(unquoted);
  if (PACKAGE_MANAGER.test(program)) return packageScripts(program, quoted, folder);
  if (TASK_RUNNER.test(program)) return tasks(program, args, folder);
  if (/^(run-[sp]|npm-run-all2?)$/.test(program)) return operandsOf(args).flatMap((it) => scriptsMatching(it, folder));
  if (program === "concurrently") {
    // Each argument is a command, or short for some: `npm:test:*`.
    return args.flatMap((body) => {
      const glob = /^(?:p?npm|yarn|bun):(.*)/.exec(body)?.[1];
      return glob ? scriptsMatching(glob, folder) : body.startsWith("-") ? [] : [{ name: "", body, args: [] }];
    });
  }
  if (!/^[nt]ox$/.test(program)) return [];
  const sessions = args.filter((_word, at) => /^-[es]$/.test(args[at - 1] ?? "")).flatMap((list) => list.split(","));
  return (sessions.length > 0 ? sessions : ["test"]).map(byName);
}

function scriptsWhere(folder: Folder, matches: (name: string) => boolean): Script[] {
  const scripts = Object.entries(folder.packageJson()?.scripts ?? {});
  return scripts.flatMap(([name, body]) => (matches(name) ? [{ name, body, args: [] }] : []));
}

/** In npm-run-all's patterns, `:` separates as `/` does in a path. */
function scriptsMatching(glob: string, folder: Folder): Script[] {
  const [pattern = ""] = glob.replaceAll(":", "/").split(" ");
  // Each further wildcard multiplies the time that a match can take.
  if (pattern === "" || pattern.split(/\*+|[(+]/).length > 3) return [byName(glob)];
  const matches = picomatch(pattern);
  const found = scriptsWhere(folder, (name) => matches(name.slice(0, 100).replaceAll(":", "/")));
  return found.length > 0 ? found : [byName(glob)];
}

function tasks(program: string, args: readonly string[], folder: Folder): Script[] {
  const names = operandsOf(args).filter((word) => !TASK_RUNNER_WORDS.test(word));
  if (/^(composer|deno|mise)$/.test(program) && MANAGER_COMMANDS.test(names[0] ?? "")) return [];
  if (program === "make") return names.map((name) => ({ name, body: makeRecipe(folder, name), args: [] }));
  if (program === "composer") return names.slice(0, 1).map((name) => composerScript(folder, name));
  return (/^(lerna|deno|mise)$/.test(program) ? names.slice(0, 1) : names).map(byName);
}

/** @param quoted are the manager's arguments, with their quotes. */
function packageScripts(manager: string, quoted: readonly string[], folder: Folder): Script[] {
  const args = quoted.map(unquoted);
  const operands = operandsOf(args);
  const given = operands.find((word) => !TASK_RUNNER_WORDS.test(word));
  if (given === undefined) return [];
  const saysRun = operands[0]?.startsWith("run") === true || args[0] === "--run";
  if (!saysRun && (MANAGER_COMMANDS.test(operands[0] ?? "") || (manager === "bun" && given === "test"))) return [];
  // pnpm runs every script whose name matches `/^test:/`.
  const prefix = /^\/\^([\w:-]+)/.exec(given)?.[1];
  if (prefix !== undefined) return scriptsWhere(folder, (name) => name.startsWith(prefix));

  const name = given === "t" ? "test" : given;
  const scripts = folder.packageJson()?.scripts ?? {};
  const defined = (name: string, args: string[] = []): Script[] =>
    Object.hasOwn(scripts, name) ? [{ name, body: scripts[name] ?? "", args }] : [];
  const passedOn = quoted.slice(args.indexOf(given) + 1).filter((word) => word !== "--");
  const isDefined = defined(name).length > 0;
  // As in `pnpm turbo test`.
  if (!isDefined && TASK_RUNNER.test(name)) return tasks(name, passedOn.map(unquoted), folder);
  if (args.some((word) => IN_OTHER_PACKAGES.test(word))) return [byName(name)];
  if (!isDefined) return saysRun || name === "test" ? [byName(name)] : [];
  return [...defined(`pre${name}`), ...defined(name, passedOn), ...defined(`post${name}`)];
}

/** Composer writes `@php` for PHP and `@name` for another script, and has vendor/bin on its PATH. */
function composerScript(folder: Folder, name: string): Script {
  const lines = [folder.composerScripts()[name]].flat().filter((line) => typeof line === "string");
  const body = lines
    .join("\n")
    .replace(/^@(?=php |composer )/gm, "")
    .replace(/^@/gm, "composer ")
    .replace(/^(?=(phpunit|pest)\b)/gm, "vendor/bin/");
  return { name, body, args: [] };
}

/** A target's recipe, after a call of each target that it depends on. */
function makeRecipe(folder: Folder, target: string): string {
  const rules = folder.text("Makefile").matchAll(/^([\w./-]+) *:(?!=)([^\n#]*)[^\n]*((?:\n(?:[\t#][^\n]*|(?=\n)))*)/gm);
  const [, , needs = "", recipe = ""] = [...rules].find(([, name]) => name === target) ?? [];
  const calls = needs.split(/\s+/).filter((name) => /^[\w-]+$/.test(name));
  const lines = recipe
    .replace(/^\t[@+ \t-]*/gm, "")
    .replace(/\$\((MAKE|GO)\)/g, (_all, name: string) => name.toLowerCase());
  return [...calls.map((name) => `make ${name}`), lines].join("\n");
}

/** A command that a script runs. */
export interface ReachedCommand extends ShellCommand {
  /** The names of the scripts that lead to it, from the outermost. */
  readonly through: readonly string[];
  /** Whether it starts scripts that were not read, because there are too many. */
  readonly isUnchecked?: boolean;
}

// Scripts that each call several others multiply, so the text read for one command is limited, as well as the depth.
const MAX_DEPTH = 12;
const MAX_CHARACTERS = 40_000;
const LEAST_CHARACTERS_PER_SCRIPT = 200;

/** The commands that run in the end, with every script replaced by its body. One with no known body stays as it is. */
export function expandScripts(start: ShellCommand, folder: Folder, findScripts = scriptsOf): ReachedCommand[] {
  let charactersLeft = MAX_CHARACTERS;
  const expand = (command: ShellCommand, callers: readonly Script[]): ReachedCommand[] => {
    const through = callers.map(({ name }) => name);
    const unchecked = [{ ...command, through, isUnchecked: true }];
    if (charactersLeft < 0 || callers.length > MAX_DEPTH) return unchecked;
    const scripts = findScripts(command, folder);
    if (scripts.length === 0) return [{ ...command, through }];
    for (const { body } of scripts) charactersLeft -= Math.max(body.length, LEAST_CHARACTERS_PER_SCRIPT);
    if (charactersLeft < 0) return unchecked;

    return scripts.flatMap((script) => {
      const callsItself = callers.some(({ name, body }) => name === script.name && body === script.body);
      const inner = callsItself ? [] : splitScript(script.body);
      if (inner.length === 0) return [{ ...command, through: [...through, script.name] }];
      return inner.flatMap((one, at) => {
        const words = at === inner.length - 1 ? [...one.words, ...script.args] : one.words;
        const assignments = [...command.assignments, ...one.assignments];
        return expand({ ...one, words, assignments }, [...callers, script]);
      });
    });
  };
  return expand(start, []);
}
