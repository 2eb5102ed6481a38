import { untestedPlaces } from "../rules/own-work.ts";
import { declaredKind } from "../rules/work-kind.ts";
import type { Finding, RunState, Spend, Verification, WorkKind } from "../state.ts";
import { refusalWords } from "./refusals.ts";

// What a summary says, apart from how it is laid out.

export const STATUS_WORDS: Readonly<Record<RunState["status"], string>> = {
  running: "is at work",
  completed: "is complete",
  no_change: "found nothing to change",
  failed: "failed",
  blocked: "is blocked",
  awaiting_plan_approval: "awaits approval of its plan",
  budget_exhausted: "ran out of budget",
  cancelled: "was cancelled",
};

const MAX_NAMED = 10;

/** "is complete" would mislead where an agent has said that part of the work is missing. */
export function statusWords({ status, notes }: Pick<RunState, "status" | "notes">): string {
  return status === "completed" && notes.some(({ partial }) => partial) ? "is done only in part" : STATUS_WORDS[status];
}

function named(items: readonly string[]): string {
  const more = items.length > MAX_NAMED ? `, and ${items.length - MAX_NAMED} more` : "";
  return (
    items
      .slice(0, MAX_NAMED)
      .map((item) => `\`${item.replaceAll("`", "'").slice(0, 200)}\``)
      .join(", ") + more
  );
}

/** What a reader must know first: what was left undone, and the kind of task with its proof. It may quote agents. */
export function headlines(state: RunState): string[] {
  return [...partialWork(state), ...kindAndProof(state)];
}

export function partialWork({ notes }: RunState): string[] {
  return notes
    .filter(({ partial }) => partial)
    .map(({ role, text }) => `The ${role} did only part of its job: ${text || "it did not say what is missing."}`);
}

export function kindAndProof(state: RunState): string[] {
  const kind = state.kind ?? declaredKind(state);
  return kind ? [[`Kind of task: ${kind}.`, state.kindMismatch, proof(state, kind)].filter(Boolean).join(" ")] : [];
}

/** What changed and why, in the agents' words: a checker's account of the whole, or else each author's of its commit. */
export function changeWords({ description, explanations = [], notes }: RunState): string[] {
  if (description?.change) return [description.change];
  const ofCode = explanations.filter(({ isOfTests }) => !isOfTests);
  const texts = new Set((ofCode.length > 0 ? ofCode : explanations).map(({ text }) => text));
  return [...texts].filter((text) => !notes.some((note) => note.partial && note.text === text));
}

function proof(state: RunState, kind: WorkKind): string | undefined {
  const { status, red, verification } = state;
  if (kind === "behaviour" && red === "waived")
    return "No test fails without this change; a person let the run go on without one.";
  if (status !== "completed") return undefined;
  const failToPass = verification?.report?.failToPass ?? [];
  const inferred =
    declaredKind(state) === undefined ? " No agent named the kind, so it was inferred from the diff." : "";
  const noTests = verification?.tests !== "passed" || verification.partial || verification.report?.passed === 0;
  switch (kind) {
    case "behaviour":
      if (red !== "seen") return undefined;
      return failToPass.length > 0
        ? `These tests failed without the change and pass with it: ${named(failToPass)}.`
        : "Swarmgate saw the tests fail without the change, and pass with it.";
    case "tests":
      return `Only tests and their settings changed${state.purpose === "build" ? ", and they passed three times running" : ""}.${inferred}`;
    case "refactor": {
      const passing =
        state.changedTests.length > 0
          ? "The tests pass, with the edits to them that are listed below"
          : "The same tests pass";
      return `${noTests ? "No passing suite shows that behaviour is the same" : passing}, and no new test shows the change.${inferred}`;
    }
    case "chore":
      return `No source logic changed.${inferred}`;
    case "none":
      return undefined;
  }
}

export function verificationWords(verification: Verification | undefined): string {
  if (!verification) return "";
  const { tests, typeCheck: types, lint, build, partial, excused = [] } = verification;
  const testsName = `${verification.report ? `${verification.report.passed} ` : ""}${partial ? "selected " : ""}test${verification.report?.passed === 1 ? "" : "s"}`;
  const ran = Object.entries({ [testsName]: tests, types, lint, build })
    .filter(([, result]) => result !== "skipped")
    .map(([name, result]) => `${name} ${result}`);
  const failing = excused.map((name) => `${name === "test" ? "the whole suite" : name} still fails`);
  return [...ran, ...failing].join(", ") || "not checked";
}

function listed(start: string, items: readonly string[] = []): string | false {
  return items.length > 0 && `${start} ${named(items)}.`;
}

/** Sentences on how the work was verified, and on how the run went. They may quote agents. */
export function evidence(state: RunState): string[] {
  const { verification, promotions, fallbackReason, changedTests } = state;
  return [
    verification && `On the final commit: ${verificationWords(verification)}.`,
    listed("The tester removed, renamed or skipped these tests:", verification?.report?.removed),
    changedTests.length > 0 && `Existing tests or their settings were changed in ${changedTests.join(", ")}.`,
    verification && changedTests.length === 0 && "No line of an existing test was changed or removed.",
    state.status === "completed" && state.checked && state.findings.length === 0 && "The checkers found nothing.",
    ...promotions.map(({ from, to, reason }) => `Promoted from ${from} to ${to}. ${reason}`),
    fallbackReason && `The run fell back to one agent. ${fallbackReason}`,
    listed("The cost may be higher than shown, because these models are unpriced:", state.unpricedModels),
    ...state.remarks,
  ].filter((line): line is string => Boolean(line));
}

/** Sentences on what was not done, or not verified. They may quote agents. */
export function gaps(state: RunState): string[] {
  const { verification, leftOut, description, omissions = [], status, checked, refusedHosts = [] } = state;
  const untried = state.untested?.head === state.head ? state.untested.untried : 0;
  const report = verification?.report;
  const reasons = [...new Set(leftOut.map(({ reason }) => reason))];
  return [
    description?.unverified,
    verification?.tests === "skipped" && "No tests ran.",
    verification &&
      verification.tests !== "skipped" &&
      !report &&
      "The test command reported no single tests, so only its exit code was seen. That is weaker: it does not show which tests ran.",
    listed("None of the nearest tests fails when these changes are undone:", untestedPlaces(state)),
    untried > 0 && `There was no time to see whether tests notice ${untried} of the changed hunks.`,
    listed("These tests failed before the run too, and held nothing back:", report?.oldFailures),
    listed("These tests are flaky, as they both failed and passed on the same files:", report?.flaky),
    ...reasons.map((reason) => {
      const paths = leftOut.filter((one) => one.reason === reason).map(({ path }) => path);
      return `Left off the branch, because ${paths.length > 1 ? "each" : "it"} ${reason}: ${named(paths)}.`;
    }),
    ...omissions,
    ...refusalWords(refusedHosts),
    status === "completed" && !checked && "No checker has seen this work.",
  ].filter((line): line is string => Boolean(line));
}

/** The agents' notes that the summary does not show elsewhere. */
export function otherNotes(state: RunState): RunState["notes"] {
  const { notes, reason = "", documents } = state;
  const shown = [
    ...notes.filter(({ partial }) => partial).map(({ text }) => text),
    ...changeWords(state),
    ...Object.values(documents),
  ];
  return notes.filter(({ text }) => !shown.includes(text) && !reason.includes(text));
}

export function findingState({ blocking, addressed }: Finding): string {
  if (!blocking) return "note";
  return addressed ? "sent back and reworked" : "blocking";
}

export function findingPlace({ file, line }: Pick<Finding, "file" | "line">): string {
  return line && file ? `${file}:${line}` : file;
}

export function spendCells({ tokens, cost_usd, seconds }: Spend): [tokens: string, cost: string, time: string] {
  const whole = Math.round(seconds);
  const time = whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return [tokens.toLocaleString("en-US"), `$${cost_usd.toFixed(2)}`, time];
}
