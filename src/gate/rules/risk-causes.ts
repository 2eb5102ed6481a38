// Everything that raises a signal or asks for a recipe: the diff, and the labels and text of now and of before.

import { configOrDefaults } from "../../config/config.ts";
import { dependsOnRecipe } from "../../config/required-approvals.ts";
import type { SignalId } from "../../config/signal-ids.ts";
import { labelMinimums } from "../../plan/risk/minimum-recipes.ts";
import type { RiskCause } from "../../plan/risk/risk.ts";
import { SIGNAL_RULES } from "../../plan/risk/signals/index.ts";
import type { EvalContext } from "../context.ts";
import { codeList, removedLabelNote } from "../wording.ts";
import { earlierTextRisk, labelState, labelsEverSet, titleVersions } from "./still-counting.ts";

/** Here `reason` is a phrase for the check, such as "the `migration` signal in `db/0001.sql`". */
export interface Cause extends Pick<RiskCause, "recipe" | "reason"> {
  readonly source: "diff" | "repository" | "text" | "label";
  readonly signal?: SignalId | undefined;
  /** For a label or text that is gone: that it still counts, and how to clear it. */
  readonly note?: string;
}

/** The diff's causes come first, and those that are gone come last. */
export function riskCauses(context: EvalContext): Cause[] {
  const { facts, gate } = context;
  const { pull, lookup } = facts;
  const config = configOrDefaults(facts.config);
  const fromText = ({ recipe, signal }: RiskCause, where: string): Cause => {
    return { source: "text", recipe, signal: signal?.id, reason: `the \`${signal?.id}\` signal in ${where}` };
  };
  const fromLabel = ({ recipe, signal, label }: RiskCause & { label: string }): Cause => {
    return { source: "label", recipe, signal: signal?.id, reason: `the label \`${label}\`` };
  };
  const titleRisk = (title: string | null): readonly RiskCause[] => lookup.textRisk(title ?? "", "");
  const descriptionRisk = (description: string | null): readonly RiskCause[] => lookup.textRisk("", description);

  const current = [
    ...lookup.diffRisk().map(fromDiff),
    ...titleRisk(pull.title).map((cause) => fromText(cause, "the title")),
    ...descriptionRisk(pull.description).map((cause) => fromText(cause, "the description")),
    ...labelMinimums(pull.labels, config).map(fromLabel),
  ];

  // The past can cost requests, so it is read only where the config makes something of it.
  const ruleSignals = gate.rules.flatMap(({ when }) => when.signals);
  const matters = ({ recipe, signal }: RiskCause): boolean =>
    (dependsOnRecipe(gate) && (recipe !== "pair" || !signal)) || ruleSignals.some((id) => id === signal?.id);
  const earlier = (field: string, riskOf: typeof titleRisk, versions = titleVersions(pull)): Cause[] =>
    earlierTextRisk(context, versions, (text) => riskOf(text).filter(matters)).map(({ cause, text }) => ({
      ...fromText(cause, text === null ? `a ${field} that GitHub no longer shows` : `an earlier ${field}`),
      note: `${earlierTextNote(field, cause, text)}${mentionWarning(context, versions.at(-1)?.text)}`,
    }));
  return [
    ...current,
    ...labelsEverSet(pull).flatMap((label) =>
      labelMinimums([label], config)
        .filter((cause) => matters(cause) && labelState(context, label) === "removed")
        .map((cause) => ({ ...fromLabel(cause), note: removedLabelNote(label) })),
    ),
    ...earlier("title", titleRisk),
    ...(descriptionRisk(null).some(matters) ? earlier("description", descriptionRisk, [...lookup.descriptions()]) : []),
  ];
}

function fromDiff({ recipe, signal, reason, onlyAdds }: RiskCause): Cause {
  const source = onlyAdds ? "repository" : "diff";
  if (!signal) return { source, recipe, reason: reason.replace(/^A /, "a ").replace(/\.$/, "") };
  const where = SIGNAL_RULES[signal.id].comment?.describesWholeChange
    ? ""
    : ` in ${codeList(signal.files.slice(0, 1))}`;
  return { source, recipe, signal: signal.id, reason: `the \`${signal.id}\` signal${where}` };
}

function earlierTextNote(field: string, { signal }: RiskCause, text: string | null): string {
  const said = field === "title" ? `The earlier title \`${text}\`` : "An earlier description";
  const what = field === "title" ? "restore that title" : "add a `BREAKING CHANGE: yes` line";
  const raised = text === null ? "was deleted, and may have raised" : "raised";
  return `${said} ${raised} the \`${signal?.id}\` signal. That still counts, as no independent writer edited it out. To clear it, an independent writer can ${what} and undo that edit.`;
}

/** Where pushes are hidden, an agent may have acted on any mention. Bob would lose his independence by saving one. */
function mentionWarning({ pushLog }: EvalContext, text: string | null | undefined): string {
  return !pushLog.complete && text?.includes("@")
    ? " They must leave out any mention of an agent, which would count as their order."
    : "";
}
