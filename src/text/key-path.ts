/** The keys and list positions that lead to a value in a YAML or JSON file. */
export type KeyPath = readonly PropertyKey[];

export function quoteKeyPath(path: KeyPath): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step).slice(0, 60)}`));
  return `\`${steps.join("").replace(/^\./, "")}\``;
}
