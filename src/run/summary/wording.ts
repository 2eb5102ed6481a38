import type { Finding, RunState, Spend, Verification } from "../state.ts";

// What a summary says, apart from how it is laid out.

export const STATUS_WORDS: Readonly<Record<RunState["status"], string>> = {
  running: "is at work",
  completed: "is complete",
  failed: "failed",
  blocked: "is blocked",
  awaiting_plan_approval: "awaits approval of its plan",
  budget_exhausted: "ran out of budget",
  cancelled: "was cancelled",
};

const RED: Readonly<Record<NonNullable<RunState["red"]>, string>> = {
  seen: "Swarmgate saw the new tests fail, and froze them.",
  "no-code": "The red step was skipped: the diff changes no source code.",
  refactor: "The red step was skipped: the diff reads as a refactor. That is a guess from its text, not a proof.",
  asked: "No test fails without this change.",
  waived: "No test fails without this change; a person let the run go on without one.",
};

export function verificationWords(verification: Verification | undefined): string {
  if (!verification) return "";
  const { tests, typeCheck: types, lint, build, partial, excused = [] } = verification;
  const ran = Object.entries({ [partial ? "selected tests" : "tests"]: tests, types, lint, build })
    .filter(([, result]) => result !== "skipped")
    .map(([name, result]) => `${name} ${result}`);
  const failing = excused.map((name) => `${name === "test" ? "the whole suite" : name} still fails`);
  return [...ran, ...failing].join(", ") || "not checked";
}

/** Sentences on what was proved. They may quote agents. */
export function evidence(state: RunState): string[] {
  const { red, verification, promotions, fallbackReason, changedTests } = state;
  return [
    ...(red ? [RED[red]] : []),
    ...(verification ? [`On the final commit: ${verificationWords(verification)}.`] : []),
    ...(changedTests.length > 0
      ? [`Existing tests or their settings were changed in ${changedTests.join(", ")}.`]
      : []),
    ...(verification && changedTests.length === 0 ? ["No line of an existing test was changed or removed."] : []),
    ...promotions.map(({ from, to, reason }) => `Promoted from ${from} to ${to}. ${reason}`),
    ...(fallbackReason ? [`The run fell back to one agent. ${fallbackReason}`] : []),
    ...state.remarks,
  ];
}

export function findingState({ blocking, addressed }: Finding): string {
  if (!blocking) return "note";
  return addressed ? "sent back and reworked" : "blocking";
}

export function findingPlace({ file, line }: Finding): string {
  return line && file ? `${file}:${line}` : file;
}

export function spendCells({ tokens, cost_usd, seconds }: Spend): [tokens: string, cost: string, time: string] {
  const whole = Math.round(seconds);
  const time = whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return [tokens.toLocaleString("en-US"), `$${cost_usd.toFixed(2)}`, time];
}
