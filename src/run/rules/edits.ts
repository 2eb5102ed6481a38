import { fileKind } from "../../change/file-kind.ts";
import { globMatcher } from "../../config/globs.ts";
import { scanFile } from "../../plan/risk/scanned-file.ts";
import { weakenedTests } from "../../plan/risk/signals/weakened-tests.ts";
import { inlineTests, isTestFile, runnerSettings } from "./test-parts.ts";
import { IMPORT_LINE } from "./test-patterns.ts";
import { sourceEdits, type TestLayout } from "./work-kind.ts";

const SUBMODULE = "160000";
/** A string literal, or else one character that a formatter may add. A quote after `&` or `<` is a Rust lifetime. */
const STRING_OR_LAYOUT = /"(?:[^"\\]|\\.){0,500}"|(?<![&<])'(?:[^'\\]|\\.){0,500}'|[\s,]/g;

/** One file that an agent changed, as git saw it. A side that does not exist is empty. */
export interface Edit {
  readonly path: string;
  readonly mode: string;
  readonly before: string;
  readonly after: string;
  /** The file is too large to read whole. A side holds a line that names its blob, and then only what changed in it. */
  readonly isExcerpt?: boolean;
}

/** What an agent may change. */
export interface Scope {
  /** Files and folders. With an empty list it may change nothing at all. */
  readonly files: readonly string[] | "any";
  /** If given, the agent may also take any file but these, which other tasks hold. */
  readonly heldByOthers?: readonly string[];
  /**
   * - `write`: it may change tests and the test runner's settings
   * - `only`: the same, and no product code
   * - `add`: it may add to any test, and take nothing away
   * - `frozen`: it may change neither
   */
  readonly tests: "write" | "only" | "add" | "frozen";
}

export const READ_ONLY: Scope = { files: [], tests: "frozen" };

interface Guards extends TestLayout {
  readonly protectedPaths: readonly string[];
  readonly holdsSecret: (text: string) => boolean;
  /** The suite reports each test, so a test that the tester skips will be noticed and listed. */
  readonly hasReport: boolean;
}

/** An edit that stays off the branch. `reason` completes a sentence that starts with the path. */
export interface RejectedEdit {
  readonly path: string;
  readonly reason: string;
  /** The tester may make this edit. */
  readonly isForTester?: boolean;
}

export function rejectedEdits(edits: readonly Edit[], scope: Scope, guards: Guards): RejectedEdit[] {
  const isProtected = globMatcher(guards.protectedPaths);
  const moved = withMovedInlineTests(edits);
  const rejected = edits.flatMap((edit) => {
    const why = isProtected(edit.path)
      ? { reason: "is a protected path (`run.protected_paths`)" }
      : whyRejected(edit, scope, guards, moved.has(edit.path));
    return why ? [{ path: edit.path, ...why }] : [];
  });
  // Half of a move would delete the file, or leave two copies.
  const isRejected = ({ path }: Edit): boolean => rejected.some((one) => one.path === path);
  const halves = edits.filter(isRejected).flatMap((edit) => {
    const other =
      otherHalfOfMove(edit, edits) ??
      edits.find(({ path }) => moved.has(path) && moved.has(edit.path) && path !== edit.path);
    return other && !isRejected(other) ? [{ path: other.path, reason: `is part of one move with ${edit.path}` }] : [];
  });
  return [...rejected, ...halves];
}

function whyRejected(
  edit: Edit,
  scope: Scope,
  guards: Guards,
  hasMovedTests: boolean,
): Omit<RejectedEdit, "path"> | undefined {
  const { path, before, after } = edit;
  const isTester = scope.tests === "write" || scope.tests === "only";
  if (scope.files.length === 0) return { reason: "was changed by a role that is read-only" };
  if (guards.holdsSecret(`${path}\n${after}`) && !guards.holdsSecret(before)) return { reason: "holds a credential" };
  if (edit.mode === SUBMODULE) return { reason: "is a git repository of its own" };
  if (!isTester && altersSettings(edit, guards.commands)) {
    return { reason: "decides how the project is verified, and that part of it is frozen", isForTester: true };
  }

  const isTest = guards.isTest(path);
  const [was, is] = isTest
    ? [before.split("\n"), after.split("\n")]
    : [inlineTests(path, before), inlineTests(path, after)];
  if (isTest || (squeezed(was) !== squeezed(is) && !hasMovedTests)) {
    if (scope.tests === "frozen") {
      return {
        reason: isTest ? "is a test, and tests are frozen" : "has tests in it, which are frozen",
        isForTester: true,
      };
    }
    if (scope.tests === "add" && !keepsLines(was, is))
      return { reason: "loses or changes test lines; you may only add tests" };
    const weakened = weakening(path, was, is);
    if (weakened && !(isTester && guards.hasReport && weakened === "skips tests")) return { reason: weakened };
    if (isTest && scope.tests === "add") return undefined;
  }
  if (scope.tests === "only" && !isTestFile(path) && sourceEdits([edit], guards).length > 0) {
    return { reason: "is product code, which is the implementer's to change" };
  }

  if (["lockfile", "generated"].includes(fileKind(path)) || isWithin(path, scope.files)) return undefined;
  if (scope.heldByOthers === undefined) return { reason: "is not among your files" };
  return isWithin(path, scope.heldByOthers) ? { reason: "is not among your files: another task holds it" } : undefined;
}

/** A new package in a workspace brings its own scripts, and takes no test away. */
function altersSettings({ path, before, after }: Edit, commands: readonly string[]): boolean {
  if (before === "" && path.endsWith("/package.json")) return false;
  return runnerSettings(path, before, commands) !== runnerSettings(path, after, commands);
}

/** The file that an unchanged file was moved to, or from. */
function otherHalfOfMove({ before, after }: Edit, edits: readonly Edit[]): Edit | undefined {
  if ((before === "") === (after === "")) return undefined;
  return edits.find((other) => other.before === after && other.after === before);
}

/** The source files whose inline tests left for another file, or came from one, unchanged. */
function withMovedInlineTests(edits: readonly Edit[]): Set<string> {
  const changed = edits
    .map(({ path, before, after }) => ({
      path,
      was: squeezed(inlineTests(path, before)),
      is: squeezed(inlineTests(path, after)),
    }))
    .filter(({ was, is }) => was !== is);
  const hasCounterpart = (one: (typeof changed)[number]): boolean =>
    changed.some(({ was, is }) => was === one.is && is === one.was);
  return new Set(changed.filter(hasCounterpart).map(({ path }) => path));
}

/** The files in which a test that was there, or the way that tests run, changed. A moved test is listed as such. */
export function changedTests(edits: readonly Edit[], { isTest, commands }: TestLayout): string[] {
  const moved = withMovedInlineTests(edits);
  return edits.flatMap((edit) => {
    const { path, before, after } = edit;
    const linesOf = (text: string): string[] => (isTest(path) ? text.split("\n") : inlineTests(path, text));
    if (moved.has(path)) return [];
    if (!altersSettings(edit, commands) && keepsLines(linesOf(before), linesOf(after)) && !hasNewImports(edit, isTest))
      return [];
    const destination = after === "" ? otherHalfOfMove(edit, edits) : undefined;
    return destination ? `${path} (moved to ${destination.path})` : path;
  });
}

/** An import that was replaced while no other line changed, as when the code under test moves. */
function hasNewImports({ path, before, after }: Edit, isTest: TestLayout["isTest"]): boolean {
  const withoutImports = (text: string): string =>
    squeezed(text.split("\n").filter((line) => !IMPORT_LINE.test(line.trim())));
  return (
    isTest(path) &&
    before !== "" &&
    squeezed([before]) !== squeezed([after]) &&
    withoutImports(before) === withoutImports(after)
  );
}

export function isWithin(path: string, files: Scope["files"]): boolean {
  return files === "any" || files.some((file) => path === file || path.startsWith(`${file}/`));
}

/** Without what a formatter may add or remove. */
function squeezed(lines: readonly string[]): string {
  return lines.map((line) => line.replace(STRING_OR_LAYOUT, (found) => (found.length > 1 ? found : ""))).join("");
}

/** Whether every line is still there, in order. Imports are left out, since a new test may need a wider one. */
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

/** How the added lines skip or focus tests, if they do. */
function weakening(path: string, was: readonly string[], is: readonly string[]): string | undefined {
  const old = new Set(was);
  const lines = is.flatMap((text, index) => (old.has(text) ? [] : { kind: "added" as const, text, number: index + 1 }));
  const file = { path, status: "modified" as const, additions: lines.length, deletions: 0 };
  return weakenedTests.find([scanFile({ ...file, hunks: [{ section: "", lines }] })])?.reason;
}
