import { fileKind } from "../../change/file-kind.ts";
import { globMatcher } from "../../config/globs.ts";
import { scanFile } from "../../plan/risk/scanned-file.ts";
import { weakenedTests } from "../../plan/risk/signals/weakened-tests.ts";
import { inlineTests, isTestFile, runnerSettings } from "./test-parts.ts";
import { IMPORT_LINE } from "./test-patterns.ts";

const SUBMODULE = "160000";
const MAX_NAMED = 10;

/** One file that an agent changed, as git saw it. A side that does not exist is empty. */
export interface Edit {
  readonly path: string;
  readonly mode: string;
  readonly before: string;
  readonly after: string;
}

/** What an agent may change. */
export interface Scope {
  /** Files and folders. With an empty list it may change nothing at all. */
  readonly files: readonly string[] | "any";
  /** `write` within `files`; `add` to any test, and take nothing away; or leave them `frozen`. */
  readonly tests: "write" | "add" | "frozen";
}

export const READ_ONLY: Scope = { files: [], tests: "frozen" };

interface Guards {
  readonly protectedPaths: readonly string[];
  /** What wave T wrote, under whatever names. */
  readonly tests: readonly string[];
  readonly commands: readonly string[];
  readonly holdsSecret: (text: string) => boolean;
}

/** Why these edits are rejected, in words for the agent. Undefined if they are allowed. */
export function whyRejected(edits: readonly Edit[], scope: Scope, guards: Guards): string | undefined {
  const isProtected = globMatcher(guards.protectedPaths);
  const faults = edits.flatMap((edit) => {
    const fault = isProtected(edit.path) ? "is a protected path" : faultOf(edit, scope, guards);
    return fault ? [`${edit.path} ${fault}.`] : [];
  });
  return faults.length > 0 ? faults.slice(0, MAX_NAMED).join("\n") : undefined;
}

function faultOf(edit: Edit, scope: Scope, guards: Guards): string | undefined {
  const { path, before, after } = edit;
  if (scope.files.length === 0) return "was changed, and this role is read-only";
  if (guards.holdsSecret(`${path}\n${after}`) && !guards.holdsSecret(before)) return "holds a credential";
  if (edit.mode === SUBMODULE) return "is a git repository of its own";

  const isNamed = scope.files !== "any" && scope.files.includes(path);
  if (altersSettings(edit, guards.commands) && (scope.tests !== "write" || !isNamed)) {
    return "decides how the project is verified, and that part of it is frozen";
  }
  const isTest = isTestFile(path) || guards.tests.includes(path);
  const [was, is] = isTest
    ? [before.split("\n"), after.split("\n")]
    : [inlineTests(path, before), inlineTests(path, after)];
  if (isTest || squeezed(was) !== squeezed(is)) {
    if (scope.tests === "frozen")
      return isTest ? "is a test, and tests are frozen" : "has tests in it, which are frozen";
    if (scope.tests === "add" && !keepsLines(was, is)) return "loses or changes test lines; you may only add tests";
    const weakened = addsSkip(path, was, is);
    if (weakened) return weakened;
    if (isTest && scope.tests === "add") return undefined;
  }
  const isByProduct = ["lockfile", "generated"].includes(fileKind(path));
  return isByProduct || isWithin(path, scope.files) ? undefined : "is not among your files";
}

/** A new package in a workspace brings its own scripts, and takes no test away. */
function altersSettings({ path, before, after }: Edit, commands: readonly string[]): boolean {
  if (before === "" && path.endsWith("/package.json")) return false;
  return runnerSettings(path, before, commands) !== runnerSettings(path, after, commands);
}

/** Whether the edit changes or removes a line of a test that was there, or how tests run. */
export function altersTests(edit: Edit, commands: readonly string[]): boolean {
  const linesOf = (text: string): string[] => (isTestFile(edit.path) ? text.split("\n") : inlineTests(edit.path, text));
  return altersSettings(edit, commands) || !keepsLines(linesOf(edit.before), linesOf(edit.after));
}

export function isWithin(path: string, files: Scope["files"]): boolean {
  return files === "any" || files.some((file) => path === file || path.startsWith(`${file}/`));
}

function squeezed(lines: readonly string[]): string {
  return lines.join("").replace(/[\s,]/g, "");
}

/** Whether every line is still there, in order. A new test may need a wider import. */
function keepsLines(was: readonly string[], is: readonly string[]): boolean {
  const kept = is.map((line) => squeezed([line]));
  let at = 0;
  return was
    .filter((line) => squeezed([line]) !== "" && !IMPORT_LINE.test(line.trim()))
    .every((line) => {
      at = kept.indexOf(squeezed([line]), at) + 1;
      return at > 0;
    });
}

function addsSkip(path: string, was: readonly string[], is: readonly string[]): string | undefined {
  const old = new Set(was);
  const lines = is.filter((text) => !old.has(text)).map((text) => ({ kind: "added" as const, text }));
  const file = { path, status: "modified" as const, additions: lines.length, deletions: 0 };
  return weakenedTests.find([scanFile({ ...file, hunks: [{ section: "", lines }] })])?.reason;
}
