import { fileKind } from "../../../change/file-kind.ts";
import { evidenceFrom, evidenceWhere } from "../evidence.ts";
import { type Indicator, matchIndicators } from "../indicators.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Evidence, SignalRule } from "../signal-rule.ts";

const INDICATORS: readonly Indicator[] = [
  {
    reason: "runs one test and shuts out the rest",
    kinds: ["test"],
    side: "added",
    netIncrease: true,
    line: /^(?:(?:it|test|describe|context)\.only\b|f(?:it|describe)[( ]["'`])/,
  },
  {
    reason: "skips tests",
    kinds: ["test"],
    side: "added",
    netIncrease: true,
    line: /^(?:(?:it|test|describe|context)\.(?:skip|fixme)\b|x(?:it|test|describe)[( ]|@(?:pytest\.mark\.(?:skip|xfail)|unittest\.skip|skip|Ignore|Disabled)\b|pytest\.skip\(|t\.Skip(?:f|Now)?\(|skip(?: ["']|$)|\[Ignore\b)|markTestSkipped|\(Skip ?= ?"|XCTSkip\(|GTEST_SKIP|\bskip: true/,
  },
  {
    reason: "skips tests",
    kinds: ["source", "test"],
    path: /\.rs$/,
    side: "added",
    netIncrease: true,
    line: /^#\[ignore\b/,
  },
  {
    reason: "lets failing tests pass",
    kinds: ["config"],
    side: "added",
    netIncrease: true,
    line: /\b(?:test|jest|vitest|pytest|rspec|phpunit)\b.{0,100}\|\| (?:true|exit 0)|--passWithNoTests|^"test": ?"(?:true|exit 0)"/,
  },
];

const ASSERTION =
  /\b(?:[aA]ssert\w*[.(! ]|expect[({ ]|XCTAssert|(?:EXPECT|ASSERT)_\w+\(|require\.[A-Z]|t\.(?:Error|Fatal|equal|same|ok|is\b|strict))|\.(?:should|must_|wont_)/;

export const weakenedTests: SignalRule = {
  name: "Weakened tests",
  points: 12,
  find: (files) => {
    const evidence =
      matchIndicators(files, INDICATORS) ??
      evidenceFrom("is a test no longer, under its new name", files.filter(wasRenamedOutOfTests)) ??
      findLostAssertions(files);
    return evidence && { ...evidence, isNotable: true };
  },
};

function wasRenamedOutOfTests({ path, previousPath }: ScannedFile): boolean {
  return previousPath !== undefined && fileKind(previousPath) === "test" && fileKind(path) !== "test";
}

/** Assertions are counted over the whole change, so that moving tests to another file does not look like a loss. */
function findLostAssertions(files: readonly ScannedFile[]): Evidence | undefined {
  const tests = files.filter((file) => isKind(file, "test"));
  const lost = tests.reduce((sum, file) => sum + assertionsLost(file), 0);
  if (lost <= 0) return undefined;
  // Where several copies of a test are merged into one, fewer lines assert the same things.
  const kept = new Set(
    tests
      .flatMap(({ hunks }) => hunks ?? [])
      .flatMap(({ lines }) => lines.flatMap(({ kind, text }) => (kind === "removed" ? [] : text.trim()))),
  );
  return evidenceWhere(
    `loses assertions (${lost} fewer in the whole change)`,
    tests.filter((file) => assertionsLost(file) > 0),
    ({ lines }) =>
      lines.find(({ side, text }) => side === "removed" && ASSERTION.test(text) && !kept.has(text))?.source,
  );
}

function assertionsLost({ lines }: ScannedFile): number {
  const assertions = lines.filter(({ type, text }) => type === "code" && ASSERTION.test(text));
  return assertions.reduce((lost, { side }) => lost + (side === "removed" ? 1 : -1), 0);
}
