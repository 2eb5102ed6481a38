import { escapeInvisible } from "../../text/terminal.ts";
import type { ChangeProof } from "../rules/change-proof.ts";

const MAX_LISTED = 20;

export const VERDICT_WORDS: Readonly<Record<ChangeProof["verdict"], string>> = {
  proven: "Proven",
  unproven: "Unproven",
  broken: "Broken",
  not_needed: "Not needed",
};

export const UNDECIDED_WORDS: Readonly<Record<ChangeProof["undecided"][number]["reason"], string>> = {
  build: "the code does not build or load without it",
  hang: "the tests hang without it",
  time: "the time limit came first",
};

/** The lists of tests in a result, each under its heading, the worst news first. Empty ones are left out. */
export function testLists(proof: ChangeProof): { readonly heading: string; readonly tests: readonly string[] }[] {
  const unloaded = new Set(proof.cannot_load);
  return [
    { heading: "Fail with the change", tests: proof.failing },
    { heading: "Passed before, and are now skipped", tests: proof.skipped },
    { heading: "Passed before, and no longer run", tests: proof.missing },
    {
      heading: "Fail without the change, and pass with it",
      tests: proof.fail_to_pass.filter((id) => !unloaded.has(id)),
    },
    { heading: "Cannot load without the change, which shows less than a failed assertion", tests: proof.cannot_load },
    { heading: "Removed or renamed by the change", tests: proof.removed },
    { heading: "Flaky, and not held against the change", tests: proof.flaky },
    { heading: "Failed before the change too", tests: proof.old_failures },
  ].filter(({ tests }) => tests.length > 0);
}

export function renderProofText(proof: ChangeProof): string {
  const { verdict, reason, tested, untested, undecided, notes } = proof;
  const list = (heading: string, lines: readonly string[]): string[] => {
    const more = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more, which --json lists`] : [];
    return lines.length > 0
      ? [
          [`${heading}:`, ...[...lines.slice(0, MAX_LISTED), ...more].map((line) => `  ${escapeInvisible(line)}`)].join(
            "\n",
          ),
        ]
      : [];
  };
  const hunks = tested + untested.length + undecided.length;
  return [
    `${VERDICT_WORDS[verdict]}. ${reason}`,
    ...testLists(proof).flatMap(({ heading, tests }) => list(heading, tests)),
    ...(hunks > 0 ? [`Tests notice ${tested} of ${hunks} changed ${hunks === 1 ? "hunk" : "hunks"} of source.`] : []),
    ...list(
      "No test fails when these are undone",
      untested.map(({ file, line }) => `${file}:${line}`),
    ),
    ...list(
      "Undecided",
      undecided.map(({ file, line, reason: why }) => `${file}:${line} (${UNDECIDED_WORDS[why]})`),
    ),
    ...notes,
  ].join("\n\n");
}
