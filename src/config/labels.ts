/** A label as it is compared: case and spaces around a colon do not matter. */
export function normalizeLabel(label: string): string {
  return label
    .toLowerCase()
    .split(":")
    .map((part) => part.trim())
    .join(":");
}
