import type { Plan } from "../plan.ts";
import type { Signal } from "../risk/risk.ts";
import { SIGNAL_RULES } from "../risk/signal-rules.ts";
import type { SignalId } from "../risk/signals/index.ts";
import type { ResolvedRole } from "../routing/resolve-roles.ts";

// What the comment and the terminal both say about a plan.

/** How untrusted names and sentences are made safe for where they will be shown. */
interface Style {
  readonly code: (name: string) => string;
  readonly prose: (text: string) => string;
}

export const SIGNAL_NAMES: Readonly<Record<SignalId, string>> = {
  security: "Security",
  migration: "Migration",
  release: "Release",
  schema: "Schema",
  "public-api": "Public API",
  dependencies: "Dependencies",
  "ci-infra": "CI and infrastructure",
  performance: "Performance",
  types: "Types",
  ui: "UI",
  size: "Size",
  spread: "Spread",
  "missing-tests": "Missing tests",
  "weakened-tests": "Weakened tests",
};

/** Where a reviewer should look: first what chose the recipe, then what became of the tests, then the rest. */
export function riskHighlights(plan: Plan, style: Style): string[] {
  const signals = (...tiers: number[]): string[] =>
    tiers
      .flatMap((tier) => plan.risk.signals.filter(({ id }) => tierOf(id) === tier))
      .map((it) => signalLine(plan, it, style));
  const labels = plan.labelDemands.filter(({ recipe }) => recipe === plan.recipe && recipe !== "pair");
  return [
    ...plan.ruleDemands.map(({ reason }) => style.prose(reason)),
    ...signals(0),
    ...labels.map(({ label, recipe }) => `The label ${style.code(label)} asks for ${style.code(recipe)}`),
    ...(plan.risk.level === "low" ? signals(1, 3) : signals(1, 2, 3)),
  ];
}

function tierOf(id: SignalId): number {
  if (SIGNAL_RULES[id].recipe !== "pair") return 0;
  if (id === "weakened-tests") return 1;
  return id === "missing-tests" ? 2 : 3;
}

function signalLine(plan: Plan, signal: Signal, style: Style): string {
  const { id, files } = signal;
  // These two speak of the whole change already.
  const isWhole = id === "size" || id === "spread";
  const more = files.length > 1 && !isWhole ? ` (+${count(files.length - 1, "more file")})` : "";
  return `${SIGNAL_NAMES[id]}: ${signalClause(plan, signal, style)}${more}`;
}

/** A signal's reason after its subject, which is its most telling file if it has one. */
export function signalClause({ kind }: Plan, { files: [file], reason }: Signal, { code, prose }: Style): string {
  const whole = kind === "issue" ? "the issue" : "the change";
  return `${file === undefined ? whole : code(file)} ${prose(reason)}`;
}

/** Labels and settings that were not followed. */
export function notices({ recipe, labelDemands, notes }: Plan, { code, prose }: Style): string[] {
  return [
    ...labelDemands
      .filter((demand) => demand.recipe !== recipe)
      .map(({ label }) => `The label ${code(label)} was overruled: a label can raise the recipe, but never lower it.`),
    ...notes.map(prose),
  ];
}

/** The persona, or the one question about it. Nothing where the policy is to stay silent. */
export function routeLine({ kind, route, confidence }: Plan, { code, prose }: Style): string | undefined {
  const reason = prose(route.reason);
  if (route.status === "unavailable") return `Persona routing unavailable: ${reason}.`;
  if (route.persona !== null) {
    const lens = route.lens === null ? "" : ` Review lens: ${prose(route.lens)}.`;
    return `Persona: ${prose(route.persona)}. Reason: ${reason}.${lens}`;
  }
  if (route.candidates.length === 0) return undefined;
  const labels = route.candidates.map((id) => code(`persona:${id}`)).join(", ");
  // Most pull requests need no specialist, and their work is done. That is worth an offer, not a question.
  if (kind === "diff" && route.status === "no_match" && confidence === "LOW") {
    return `No persona: confidence is LOW, as ${reason}. To choose one, add the label ${labels} or ${code("persona:none")}.`;
  }
  const why = confidence === "LOW" ? `Confidence is LOW: ${reason}` : reason.charAt(0).toUpperCase() + reason.slice(1);
  return `Which persona should lead? ${why}. Add the label ${labels} or ${code("persona:none")}.`;
}

export function seatPersona({ persona, checklist, backed_by }: ResolvedRole): string {
  return [persona, checklist && `${checklist} checklist`, backed_by].filter(Boolean).join(" + ");
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The first few items, and a last entry that says how many were left out. */
export function firstOf<T>(items: readonly T[], limit: number, noun: string, show: (item: T) => string): string[] {
  const shown = items.slice(0, limit).map((item) => show(item));
  return items.length > limit ? [...shown, `and ${count(items.length - limit, `more ${noun}`)}`] : shown;
}
