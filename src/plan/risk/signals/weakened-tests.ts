import { fileKind } from "../../../change/file-kind.ts";
import { type Clue, findClues, findingOf } from "../clues.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Finding, SignalRule } from "../signal-rule.ts";

const CLUES: readonly Clue[] = [
  {
    reason: "runs one test and shuts out the rest",
    kinds: ["test"],
    side: "added",
    net: true,
    line: /^(?:(?:it|test|describe|context)\.only\b|f(?:it|describe)[( ]["'`])/,
  },
  {
    reason: "skips tests",
    kinds: ["test"],
    side: "added",
    net: true,
    line: /^(?:(?:it|test|describe|context)\.(?:skip|fixme)\b|x(?:it|test|describe)[( ]|@(?:pytest\.mark\.(?:skip|xfail)|unittest\.skip|skip|Ignore|Disabled)\b|pytest\.skip\(|t\.Skip(?:f|Now)?\(|skip(?: ["']|$)|\[Ignore\b)|markTestSkipped|\(Skip ?= ?"|XCTSkip\(|GTEST_SKIP|\bskip: true/,
  },
  { reason: "skips tests", kinds: ["source", "test"], path: /\.rs$/, side: "added", net: true, line: /^#\[ignore\b/ },
  {
    reason: "lets failing tests pass",
    kinds: ["config"],
    side: "added",
    net: true,
    line: /\b(?:test|jest|vitest|pytest|rspec|phpunit)\b.{0,100}\|\| (?:true|exit 0)|--passWithNoTests|^"test": ?"(?:true|exit 0)"/,
  },
];

const ASSERTION =
  /\b(?:[aA]ssert\w*[.(! ]|expect[({ ]|XCTAssert|(?:EXPECT|ASSERT)_\w+\(|require\.[A-Z]|t\.(?:Error|Fatal|equal|same|ok|is\b|strict))|\.(?:should|must_|wont_)/;

export const weakenedTests: SignalRule<"weakened-tests"> = {
  id: "weakened-tests",
  name: "Weakened tests",
  recipe: "pair",
  points: 12,
  comment: { order: 1 },
  find: (files) =>
    findClues(files, CLUES) ??
    findingOf("is a test no longer, under its new name", files.filter(leftTests)) ??
    findLostAssertions(files),
};

function leftTests({ path, previousPath }: ScannedFile): boolean {
  return previousPath !== undefined && fileKind(previousPath) === "test" && fileKind(path) !== "test";
}

/** Counted over the whole change, so that tests which move to another file are not lost. */
function findLostAssertions(files: readonly ScannedFile[]): Finding | undefined {
  const tests = files.filter((file) => isKind(file, "test"));
  const lost = tests.reduce((sum, file) => sum + assertionsLost(file), 0);
  const reason = `loses assertions (${lost} fewer in the whole change)`;
  return lost > 0
    ? findingOf(
        reason,
        tests.filter((file) => assertionsLost(file) > 0),
      )
    : undefined;
}

function assertionsLost({ lines }: ScannedFile): number {
  const assertions = lines.filter(({ role, text }) => role === "code" && ASSERTION.test(text));
  return assertions.reduce((lost, { side }) => lost + (side === "removed" ? 1 : -1), 0);
}
