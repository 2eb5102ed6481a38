import { posix } from "node:path";
import type { Folder } from "./folder.ts";
import { COMMAND_PATTERNS, NAME_PATTERNS, type Purpose } from "./purpose-patterns.ts";
import { expandScripts, scriptsOf } from "./scripts.ts";
import { type ShellCommand, splitScript, unquoted, withoutLaunchers } from "./shell.ts";

/** Longer commands are not recognised, which also bounds the time that the patterns can take. */
const MAX_COMMAND_LENGTH = 1000;
/** One of these anywhere in a script rules the whole of it out. */
const NEVER_COPIED: readonly Purpose[] = ["deploy", "rewrite", "browser"];
/** A script that does several things counts as the first of these. */
const BY_WEIGHT: readonly Purpose[] = ["test", "lint", "typecheck", "build", "prepare"];

const purposeOfName = (name: string): Purpose | undefined => NAME_PATTERNS.find(([, it]) => it.test(name))?.[0];

/** The program and its arguments. `pnpm eslint .` and `yarn jest` start a program, where no script has that name. */
export function programWords({ words }: Pick<ShellCommand, "words">): string[] {
  const bare = withoutLaunchers(words);
  const startsProgram = /^(pnpm|yarn)$/.test(bare[0] ?? "") && matchPurpose(bare) === undefined;
  return startsProgram ? withoutLaunchers(bare.slice(bare[1] === "run" ? 2 : 1)) : bare;
}

function matchPurpose(words: readonly string[]): Purpose | undefined {
  const line = words.join(" ");
  return line.length > MAX_COMMAND_LENGTH ? undefined : COMMAND_PATTERNS.find(([, it]) => it.test(line))?.[0];
}

/** What the program itself does, with no script followed. */
export const purposeOfProgram = (command: ShellCommand): Purpose | undefined => matchPurpose(programWords(command));

/** The shell script that a command starts, as in `bash scripts/test.sh`. */
export function shellScriptOf(command: ShellCommand): string | undefined {
  const [first = "", second = ""] = withoutLaunchers(command.words).map(unquoted);
  const path = /^(ba)?sh$/.test(first) ? second : first;
  return /\.(ba)?sh$|^(\.\/)?(scripts?|ci)\/[\w-]+$/.test(path) ? path : undefined;
}

/** What a command is for, going by the programs that it starts in the end, and then by its script's name. */
export function purposeOf(command: ShellCommand, folder: Folder): Purpose | undefined {
  const file = shellScriptOf(command);
  const names = file ? [posix.basename(file)] : scriptsOf(command, folder).map(({ name }) => name);
  if (names.length === 0) return purposeOfProgram(command);

  const reached = (file ? splitScript(folder.text(file)) : [command]).flatMap((it) => expandScripts(it, folder));
  const started = reached.map(purposeOfProgram);
  const named = names.map(purposeOfName);
  const innerNames = reached.flatMap((it) => [...it.through, posix.basename(shellScriptOf(it) ?? "")]);
  if (innerNames.some((name) => purposeOfName(name) === "deploy")) return "deploy";
  // A test script that first fixes the style is still the way to run the tests.
  const considered = started.includes("test") ? started.filter((purpose) => purpose !== "rewrite") : started;
  const ruledOut = NEVER_COPIED.find((purpose) => [...considered, ...named].includes(purpose));
  if (ruledOut) return ruledOut;
  if (started.includes("test") && !named.every((purpose) => purpose === "typecheck")) return "test";
  // `test:format` is named like a test, and only lints. `lint:ts` may only check types.
  const isOnlyChecks = started.every((purpose) => purpose === "lint" || purpose === "typecheck");
  const candidates = isOnlyChecks && !names.includes("test") ? started : named;
  return BY_WEIGHT.find((it) => candidates.includes(it)) ?? BY_WEIGHT.find((it) => started.includes(it));
}
