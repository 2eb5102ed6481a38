import { checkResult } from "../answers.ts";
import { nothingPlanned } from "../lifecycle.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { isOpen } from "../rules/due-tests.ts";
import { READ_ONLY } from "../rules/edits.ts";
import { ownValue } from "../rules/own-value.ts";
import { lastChecker } from "../rules/stages.ts";
import { declaredKind } from "../rules/work-kind.ts";
import { type Run, Stop } from "../run.ts";
import type { RunState } from "../state.ts";
import { runWithRetries } from "./run-with-retries.ts";

const KEY = "no-change";

export function isDeclaredNoChange(state: RunState): boolean {
  return declaredKind(state) === "none" && state.head === state.start && !state.tasks.some(isOpen);
}

/**
 * Has the recipe's last checker confirm that nothing needs doing. Returns the reason if it does. If it objects, the run
 * starts again from the plan, with that objection among the notes. @throws Stop
 */
export async function confirmNoChange(run: Run): Promise<string | undefined> {
  const { state, recipe } = run;
  const agent = lastChecker(recipe, state);
  const reason =
    state.notes.findLast(({ role }) => role !== agent?.role)?.text ??
    "The agents found nothing to change, and gave no reason.";
  if (!agent) return reason;

  let objection: string | undefined;
  const failure = await runWithRetries(run, {
    key: KEY,
    agent,
    title: state.request.title,
    wave: null,
    scope: READ_ONLY,
    instruction: INSTRUCTIONS.confirmNoChange,
    material: [],
    result: checkResult,
    commit: { type: "docs", title: KEY },
    validate: async () => undefined,
    accept({ task_kind, findings }, _changed, notes) {
      const blocking = findings.filter((finding) => finding.blocking).map(({ message }) => message);
      if (blocking.length === 0 && (task_kind ?? "none") === "none") return;
      objection =
        [...blocking, notes].filter(Boolean).join("\n").slice(0, 2000) || `It finds the task to be \`${task_kind}\`.`;
      state.notes.push({
        role: agent.role,
        title: state.request.title,
        text: `A change is needed. ${objection}`,
        partial: false,
      });
    },
  });
  if (failure) throw new Stop("failed", `The ${agent.role} could not finish. ${failure.error}`);
  if (objection === undefined) return reason;

  const trips = ownValue(state.roundTrips, KEY) ?? 0;
  state.roundTrips[KEY] = trips + 1;
  Object.assign(state, nothingPlanned());
  if (trips < recipe.max_role_round_trips) return undefined;
  throw new Stop(
    "blocked",
    `The agents disagree on whether anything needs to change. Say which is right.\n${reason}\n${objection}`,
  );
}
