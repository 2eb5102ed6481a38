// What `swarmgate verify` finds out about a change, and the verdict that follows.

import * as z from "zod";

const ids = z.array(z.string());
const place = z.object({ file: z.string(), line: z.int().positive() });

/** Why undoing a hunk told nothing: the code no longer built or loaded, the tests hung, or the time limit came first. */
export const UNDECIDED_REASONS = ["build", "hang", "time"] as const;

export const hunkResultsSchema = z.object({
  /** The hunks that can be undone without any test failing, each by its first changed line. */
  untested: z.array(place),
  undecided: z.array(place.extend({ reason: z.enum(UNDECIDED_REASONS) })),
  /** How many hunks a test missed when they were undone. */
  tested: z.int().nonnegative(),
});

/** This is `swarmgate verify --json`, so its keys are a stable API. */
export const changeProofSchema = z.object({
  version: z.literal(1),
  verdict: z.enum(["proven", "unproven", "broken", "not_needed"]),
  /** One sentence on why. */
  reason: z.string(),
  base: z.string(),
  head: z.string(),
  /** `exit_code`: the test command reported no single tests. `none`: no test ran. */
  evidence: z.enum(["tests", "exit_code", "none"]),
  /** Tests that fail on the base's code and pass on the head. */
  fail_to_pass: ids,
  /** Those of `fail_to_pass` that fail only because their file does not load or compile without the change. */
  cannot_load: ids,
  /** Tests that fail on the head, and did not on the base. */
  failing: ids,
  /** Tests that passed on the base, and are skipped on the head. */
  skipped: ids,
  /** Tests that passed on the base and no longer run, although the change does not remove them. */
  missing: ids,
  /** Tests that passed on the base, and that the change removes or renames. */
  removed: ids,
  flaky: ids,
  /** Tests that fail on the base too. */
  old_failures: ids,
  ...hunkResultsSchema.shape,
  notes: z.array(z.string()),
});

export type ChangeProof = z.output<typeof changeProofSchema>;
export type HunkResults = z.output<typeof hunkResultsSchema>;

/** The answers to "do its tests fail without it?" and "did anything break or vanish?". */
export interface SuiteFindings
  extends Omit<ChangeProof, "version" | "verdict" | "reason" | "base" | "head" | keyof HunkResults> {
  /** A failure on the head that no test explains, such as a failing setup or exit code. */
  readonly breakage?: string | undefined;
  /** With no report: the head's tests fail on the base's code, and pass on the head. */
  readonly turnsGreen?: boolean;
  /** Why the questions could not be answered. */
  readonly obstacle?: string | undefined;
}

export const NO_FINDINGS: SuiteFindings = {
  evidence: "none",
  fail_to_pass: [],
  cannot_load: [],
  failing: [],
  skipped: [],
  missing: [],
  removed: [],
  flaky: [],
  old_failures: [],
  notes: [],
};

const tests = (amount: number, one: string, many: string): string =>
  amount === 1 ? `1 test ${one}` : `${amount} tests ${many}`;

/**
 * A test that the diff plainly removes is listed but breaks nothing, since removing a feature removes its tests. Nor does
 * skipping a test, unless source changes with it.
 */
export function verdictOf(found: SuiteFindings, changesSource: boolean): Pick<ChangeProof, "verdict" | "reason"> {
  const { failing, fail_to_pass, cannot_load, breakage, obstacle } = found;
  const silenced = found.skipped.length + found.missing.length;
  if (failing.length > 0)
    return { verdict: "broken", reason: `${tests(failing.length, "fails", "fail")} with this change.` };
  if (breakage) return { verdict: "broken", reason: breakage };
  if (!changesSource) return { verdict: "not_needed", reason: "No source code changes." };
  if (silenced > 0) {
    return {
      verdict: "broken",
      reason: `${tests(silenced, "that passed before no longer runs", "that passed before no longer run")}.`,
    };
  }
  if (obstacle) return { verdict: "unproven", reason: obstacle };
  if (found.turnsGreen)
    return { verdict: "proven", reason: "The test command fails without this change, and passes with it." };
  if (fail_to_pass.length === 0) return { verdict: "unproven", reason: "No test fails without this change." };
  const how =
    cannot_load.length === fail_to_pass.length
      ? tests(cannot_load.length, "cannot load", "cannot load")
      : tests(fail_to_pass.length, "fails", "fail");
  return {
    verdict: "proven",
    reason: `${how} without this change, and ${fail_to_pass.length === 1 ? "passes" : "pass"} with it.`,
  };
}
