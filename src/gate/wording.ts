import type { RequirementResult } from "./verdict.ts";

const MAX_LISTED = 5;

/** Names in backticks, with a long list cut short: "`a`, `b`, `c`, `d`, `e` and 3 more". */
export function codeList(names: readonly string[], separator = ", "): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `\`${name}\``);
  return `${shown.join(separator)}${names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : ""}`;
}

export function shortSha(oid: string): string {
  return `\`${oid.slice(0, 7)}\``;
}

export function requirementName({ kind, name }: Pick<RequirementResult, "kind" | "name">): string {
  return kind === "repair" ? "the repair of the config" : `the ${kind} \`${name.replaceAll("`", "'")}\``;
}

export function describeApprovers(groups: readonly { readonly description: string }[]): string {
  const more = groups.length > MAX_LISTED ? [`${groups.length - MAX_LISTED} more sets of code owners`] : [];
  return [...groups.slice(0, MAX_LISTED).map(({ description }) => description), ...more].join(", and ");
}

export function removedLabelNote(label: string): string {
  return `The label \`${label}\` still counts, as no independent writer removed it. To clear it, an independent writer can set it and remove it again.`;
}
