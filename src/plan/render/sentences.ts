import type { Plan } from "../plan.ts";
import type { Signal } from "../risk/risk.ts";

import { SIGNAL_RULES } from "../risk/signals/index.ts";
import type { ResolvedRole } from "../routing/resolve-roles.ts";

// The sentences that the plan comment and the terminal output share.

/** Escapes untrusted names and sentences for Markdown or for a terminal. */
interface Style {
  readonly code: (name: string) => string;
  readonly prose: (text: string) => string;
}

/** Where a reviewer should look: first whatever raised the recipe, then the other signals in their own order. */
export function riskHighlights(plan: Plan, style: Style): string[] {
  const { signals, level } = plan.risk;
  const raisesRecipe = ({ recipe }: Signal): boolean => recipe !== "pair";
  const isListed = ({ id, isNotable = false }: Signal): boolean =>
    isNotable || (level !== "low" && SIGNAL_RULES[id].comment?.isListedAboveLowRisk === true);
  const others = signals.filter((signal) => !raisesRecipe(signal) && isListed(signal));
  const labels = plan.labelMinimums.filter(({ recipe }) => recipe === plan.recipe && recipe !== "pair");
  return [
    ...plan.ruleMinimums.map(({ reason }) => style.prose(reason)),
    ...signals.filter(raisesRecipe).map((signal) => signalLine(plan, signal, style)),
    ...labels.map(({ label, recipe }) => `The label ${style.code(label)} asks for ${style.code(recipe)}`),
    ...others.map((signal) => signalLine(plan, signal, style)),
  ];
}

function signalLine(plan: Plan, signal: Signal, style: Style): string {
  const { name, comment } = SIGNAL_RULES[signal.id];
  const otherFiles = signal.files.length - 1;
  const more = otherFiles > 0 && !comment?.describesWholeChange ? ` (+${count(otherFiles, "more file")})` : "";
  return `${name}: ${signalClause(plan, signal, style)}${more}`;
}

/**
 * A signal as a sentence, such as "`auth.ts` changes token checks". Without a file, its subject is the whole change.
 */
export function signalClause({ kind }: Plan, { files: [file], reason }: Signal, { code, prose }: Style): string {
  const whole = kind === "issue" ? "the issue" : "the change";
  return `${file === undefined ? whole : code(file)} ${prose(reason)}`;
}

/** Labels and settings that were not followed. */
export function overrideNotices({ recipe, labelMinimums, notes }: Plan, { code, prose }: Style): string[] {
  return [
    ...labelMinimums
      .filter((minimum) => minimum.recipe !== recipe)
      .map(({ label }) => `The label ${code(label)} was overruled: a label can raise the recipe, but never lower it.`),
    ...notes.map(prose),
  ];
}

/** Names the chosen persona, or asks which to use. Undefined if the config says not to ask. */
export function routeLine({ kind, route, confidence }: Plan, { code, prose }: Style): string | undefined {
  const reason = prose(route.reason);
  if (route.status === "unavailable") return `Persona routing unavailable: ${reason}.`;
  if (route.persona !== null) {
    const lens = route.lens === null ? "" : ` Review lens: ${prose(route.lens)}.`;
    return `Persona: ${prose(route.persona)}. Reason: ${reason}.${lens}`;
  }
  if (route.candidates.length === 0) return undefined;
  const labels = route.candidates.map((id) => code(`persona:${id}`)).join(", ");
  // Most pull requests need no specialist and are already written, so the line offers a persona instead of asking for
  // one.
  if (kind === "diff" && route.status === "no_match" && confidence === "LOW") {
    return `No persona: confidence is LOW, as ${reason}. To choose one, add the label ${labels} or ${code("persona:none")}.`;
  }
  const why = confidence === "LOW" ? `Confidence is LOW: ${reason}` : reason.charAt(0).toUpperCase() + reason.slice(1);
  return `Which persona should lead? ${why}. Add the label ${labels} or ${code("persona:none")}.`;
}

/** A row of the team's table: the role, who fills it, its policy and why it is there. Not yet escaped. */
export function roleCells({ role, persona, checklist, backed_by, policy, why }: ResolvedRole): string[] {
  const filledBy = [persona, checklist && `${checklist} checklist`, backed_by].filter(Boolean).join(" + ");
  return [role, filledBy, policy, why];
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The first few items, and a last entry that says how many were left out. */
export function firstOf<T>(items: readonly T[], limit: number, noun: string, show: (item: T) => string): string[] {
  const shown = items.slice(0, limit).map((item) => show(item));
  return items.length > limit ? [...shown, `and ${count(items.length - limit, `more ${noun}`)}`] : shown;
}
