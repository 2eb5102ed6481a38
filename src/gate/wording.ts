const MAX_LISTED = 5;

/** Names in backticks, with a long list cut short: "`a`, `b`, `c`, `d`, `e` and 3 more". */
export function codeList(names: readonly string[], separator = ", "): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `\`${name}\``);
  return `${shown.join(separator)}${names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : ""}`;
}

export function shortSha(oid: string): string {
  return `\`${oid.slice(0, 7)}\``;
}
