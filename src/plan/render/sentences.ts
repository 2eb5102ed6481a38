import type { Oid } from "../../primitives.ts";
import { code, prose } from "../../text/markdown.ts";
import type { Plan } from "../plan.ts";
import type { Signal } from "../risk/risk.ts";
import type { EvidenceLine } from "../risk/signal-rule.ts";
import { SIGNAL_RULES } from "../risk/signals/index.ts";
import type { ResolvedRole } from "../routing/resolve-roles.ts";
import { type ChangeLocation, commitLink, lineLink } from "./links.ts";

// The sentences that the plan comment and the terminal output share.

/** Escapes untrusted names and sentences for Markdown or for a terminal. */
export interface Style {
  readonly code: (name: string) => string;
  readonly prose: (text: string) => string;
  readonly line: (line: EvidenceLine) => string;
  readonly commit: (commit: Oid) => string;
}

export function markdownStyle(location?: ChangeLocation): Style {
  return { code, prose, line: (line) => lineLink(line, location), commit: (commit) => commitLink(commit, location) };
}

/** Something that a reviewer should know before reading the diff. */
export type Finding =
  | { readonly kind: "signal"; readonly signal: Signal }
  | { readonly kind: "history"; readonly history: Plan["history"][number] }
  | { readonly kind: "rule"; readonly reason: string }
  | { readonly kind: "label"; readonly label: string };

/** First whatever raised the recipe. Signals that a reviewer would only find noisy, such as `ui`, are left out. */
export function findingsOf(plan: Plan): Finding[] {
  const { signals, level } = plan.risk;
  const isListed = ({ id, isNotable = false }: Signal): boolean =>
    isNotable || (level !== "low" && SIGNAL_RULES[id].comment?.isListedAboveLowRisk === true);
  const asFinding = (signal: Signal): Finding => ({ kind: "signal", signal });
  const labels = plan.labelMinimums.filter(
    ({ recipe, signal }) => recipe === plan.recipe && recipe !== "pair" && !signal,
  );
  // One is enough to make a reviewer careful. In a low-risk change, only an earlier security fix is worth their time.
  const history =
    plan.history.find(({ kind }) => kind === "security_fix") ?? (level === "low" ? undefined : plan.history[0]);
  return [
    ...plan.ruleMinimums.map(({ reason }): Finding => ({ kind: "rule", reason })),
    ...signals.filter(({ recipe }) => recipe !== "pair").map(asFinding),
    ...labels.map(({ label }): Finding => ({ kind: "label", label })),
    ...signals.filter((signal) => signal.recipe === "pair" && isListed(signal)).map(asFinding),
    ...(history ? [{ kind: "history", history } as const] : []),
  ];
}

/** A finding in one line. */
export function describeFinding(plan: Plan, finding: Finding, style: Style): string {
  switch (finding.kind) {
    case "rule":
      return style.prose(finding.reason);
    case "label":
      return `The label ${style.code(finding.label)} asks for ${style.code(plan.recipe)}`;
    case "signal":
      return signalLine(plan, finding.signal, style);
    case "history": {
      const { file, reason, commit } = finding.history;
      return `History: ${style.code(file)} ${style.prose(reason)} (${style.commit(commit)})`;
    }
  }
}

/** The line that a finding quotes. One about the whole change, such as its size or its lack of tests, quotes none. */
export function shownLine(finding: Finding): EvidenceLine | undefined {
  if (finding.kind !== "signal") return undefined;
  const { id, recipe, isNotable, lines } = finding.signal;
  return SIGNAL_RULES[id].comment?.describesWholeChange || (recipe === "pair" && !isNotable) ? undefined : lines[0];
}

function signalLine(plan: Plan, signal: Signal, style: Style): string {
  const { name, comment } = SIGNAL_RULES[signal.id];
  const otherFiles = signal.files.length - 1;
  const more =
    otherFiles > 0 && signal.lines.length > 0 && !comment?.describesWholeChange
      ? ` (+${count(otherFiles, "more file")})`
      : "";
  return `${name}: ${signalClause(plan, signal, style)}${more}`;
}

/**
 * A signal as a sentence, such as "`auth.ts:12` changes token checks". If it comes from a title or a label, its subject is
 * the whole change.
 */
export function signalClause(
  { kind }: Plan,
  { id, files: [file], lines: [line], reason }: Signal,
  style: Style,
): string {
  const phrase = style.prose(reason);
  if (file === undefined || reason === SIGNAL_RULES[id].textPatterns?.reason) {
    return `${kind === "issue" ? "the issue" : "the change"} ${phrase}`;
  }
  if (!line || SIGNAL_RULES[id].comment?.describesWholeChange) return `${style.code(file)} ${phrase}`;
  return line.file === file ? `${style.line(line)} ${phrase}` : `${style.code(file)} ${phrase}, in ${style.line(line)}`;
}

/** A login is shown as code and without `@`, so that suggesting somebody does not notify them. */
export function reviewerName({ login, name }: Plan["reviewers"][number], style: Style): string {
  return login === null ? style.prose(name) : style.code(login);
}

/** Labels and settings that were not followed. */
export function overrideNotices(
  { recipe, labelMinimums, notes }: Plan,
  { code, prose }: Pick<Style, "code" | "prose">,
): string[] {
  return [
    ...labelMinimums
      .filter((minimum) => minimum.recipe !== recipe)
      .map(({ label }) => `The label ${code(label)} was overruled: a label can raise the recipe, but never lower it.`),
    ...notes.map(prose),
  ];
}

/** Names the chosen persona, or asks which to use. Undefined if the config says not to ask. */
export function routeLine(
  { kind, route, confidence }: Plan,
  { code, prose }: Pick<Style, "code" | "prose">,
): string | undefined {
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
    return `No specialist persona fits: confidence is LOW, as ${reason}. To choose one, add the label ${labels} or ${code("persona:none")}.`;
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
