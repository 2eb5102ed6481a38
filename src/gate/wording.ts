const MAX_NAMED = 5;

/** `a`, `b` and 3 more. */
export function named(names: readonly string[], separator = ", "): string {
  const shown = names.slice(0, MAX_NAMED).map((name) => `\`${name}\``);
  return `${shown.join(separator)}${names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ""}`;
}

export function short(oid: string): string {
  return `\`${oid.slice(0, 7)}\``;
}
