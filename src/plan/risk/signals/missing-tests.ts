import { isMigration } from "../../../change/file-kind.ts";
import { languageOf } from "../../../change/languages.ts";
import { evidenceFrom } from "../evidence.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { SignalRule } from "../signal-rule.ts";

/** A change that adds fewer lines of code than this needs no test. */
const MIN_LINES = 5;
const SELDOM_TESTED = /\.(?:css|s[ac]ss|less|html?|sql|sh|ps1|d\.ts)$|(?:^|\/)(?:scripts?|bench(?:es|marks?)?)\//i;
/** Rust, Zig and doctests keep tests in the source file. */
const INLINE_TEST = /^#\[(?:\w+::)?test\b|^#\[cfg\(test\)\]|^assert_(?:eq|ne)!|^test "|^>>> /;

export const missingTests: SignalRule = {
  name: "Missing tests",
  points: 6,
  comment: { isListedAboveLowRisk: true },
  find: (files) => {
    if (files.some(changesTests)) return undefined;
    const logic = files.filter((file) => isLogic(file) && addedCode(file) > 0);
    const lines = logic.reduce((sum, file) => sum + addedCode(file), 0);
    return lines >= MIN_LINES ? evidenceFrom("has new code, but no test changed", logic) : undefined;
  },
};

function changesTests(file: ScannedFile): boolean {
  if (isKind(file, "test")) return file.status !== "removed";
  return isKind(file, "source") && file.lines.some(({ side, text }) => side === "added" && INLINE_TEST.test(text));
}

function isLogic(file: ScannedFile): boolean {
  const { path } = file;
  return isKind(file, "source") && languageOf(path) !== undefined && !SELDOM_TESTED.test(path) && !isMigration(path);
}

function addedCode({ lines, hunks, additions }: ScannedFile): number {
  return hunks === null ? additions : lines.filter(({ side, type }) => side === "added" && type === "code").length;
}
