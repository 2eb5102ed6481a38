import { posix } from "node:path";
import type { Folder } from "./folder.ts";
import { COMMAND_PATTERNS, NAME_PATTERNS, type Purpose } from "./purpose-patterns.ts";
import { expandScripts, type Script, scriptsOf } from "./scripts.ts";
import { isTooLong, type ShellCommand, unquoted, withoutLaunchers } from "./shell.ts";

/** One of these anywhere in a script rules the whole of it out. */
export const NEVER_COPIED: readonly Purpose[] = ["deploy", "unchecked", "rewrite", "browser"];
/** A script that does several things counts as the first of these. */
const BY_IMPORTANCE: readonly Purpose[] = ["test", "lint", "typecheck", "build", "prepare"];

const isStaticCheck = (purpose: Purpose | undefined): boolean => purpose === "lint" || purpose === "typecheck";
export const purposeOfName = (name: string): Purpose | undefined => NAME_PATTERNS.find(([, it]) => it.test(name))?.[0];

/** The program and its arguments. `pnpm eslint .` and `yarn jest` start a program, where no script has that name. */
export function programWords({ words }: Pick<ShellCommand, "words">): string[] {
  const bare = withoutLaunchers(words);
  const startsProgram = /^(pnpm|yarn)$/.test(bare[0] ?? "") && matchPurpose(bare) === undefined;
  return startsProgram ? withoutLaunchers(bare.slice(bare[1] === "run" ? 2 : 1)) : bare;
}

function matchPurpose(words: readonly string[]): Purpose | undefined {
  const line = words.join(" ");
  return isTooLong(words) ? "unchecked" : COMMAND_PATTERNS.find(([, it]) => it.test(line))?.[0];
}

/** What the program itself does, with no script followed. */
export const purposeOfProgram = (command: ShellCommand): Purpose | undefined => matchPurpose(programWords(command));

/** As `scriptsOf`, but it also finds the script of `bash scripts/test.sh` or `sh -c "..."`. */
function withShellScripts(command: ShellCommand, folder: Folder): Script[] {
  const [first = "", ...args] = withoutLaunchers(command.words).map(unquoted);
  const isShell = /^((ba)?sh|source|\.)$/.test(first);
  const operand = isShell ? (args.find((word) => !word.startsWith("-")) ?? "") : first;
  if (isShell && /^-\w*c$/.test(args[0] ?? "")) return [{ name: "", body: operand, args: [] }];
  if (!/\.(ba)?sh$|^(\.\/)?(scripts?|ci)\/[\w-]+$/.test(operand)) return scriptsOf(command, folder);
  // A file that is missing is not judged by its name, except to rule it out.
  const [name, body] = [posix.basename(operand), folder.text(operand)];
  return body !== "" || purposeOfName(name) === "deploy" ? [{ name, body, args: [] }] : [];
}

/** What a command is for, going by the programs that it starts in the end, and then by its script's name. */
export function purposeOf(command: ShellCommand, folder: Folder): Purpose | undefined {
  const names = withShellScripts(command, folder).map(({ name }) => name);
  if (names.length === 0) return purposeOfProgram(command);

  const reached = expandScripts(command, folder, withShellScripts);
  if (reached.some(({ through }) => through.some((name) => purposeOfName(name) === "deploy"))) return "deploy";
  const ofPrograms = reached.map((it) => (it.isUnchecked ? "unchecked" : purposeOfProgram(it)));
  const ofNames = names.map(purposeOfName);
  const runsTests = ofPrograms.includes("test");
  // A test script that first fixes the style is still the way to run the tests.
  const considered = [...ofPrograms.filter((purpose) => !runsTests || purpose !== "rewrite"), ...ofNames];
  const ruledOut = NEVER_COPIED.find((purpose) => considered.includes(purpose));
  if (ruledOut) return ruledOut;
  if (runsTests && !ofNames.every((purpose) => purpose === "typecheck")) return "test";
  // A script such as `composer setup` builds only as a part of installing.
  const isSetup = ofPrograms.includes("install") && !ofPrograms.includes("machine") && !ofNames.some(Boolean);
  if (isSetup && !ofPrograms.some(isStaticCheck)) return "prepare";
  // `test:format` is named like a test, and only lints. `lint:ts` may only check types.
  const isOnlyChecks = ofPrograms.every(isStaticCheck);
  const mostImportant = (purposes: readonly (Purpose | undefined)[]): Purpose | undefined =>
    BY_IMPORTANCE.find((it) => purposes.includes(it));
  return mostImportant(isOnlyChecks && !names.includes("test") ? ofPrograms : ofNames) ?? mostImportant(ofPrograms);
}
