/** GitHub takes 65,536 characters in a comment or a pull request; the rest is room for a marker. */
const MAX_LENGTH = 65_000;

/** Keeps each block that still fits, whole, since half a table or code block would spoil all that follows. */
export function withinLimit(blocks: readonly string[], leftOut: string): string {
  let room = MAX_LENGTH - leftOut.length;
  const kept = blocks.filter((block) => {
    const needed = block === "" ? 0 : block.length + "\n\n".length;
    if (needed > room) return false;
    room -= needed;
    return true;
  });
  return paragraphs(kept.length < blocks.length ? [...kept, leftOut] : kept);
}

export function paragraphs(blocks: readonly string[]): string {
  return blocks.filter(Boolean).join("\n\n");
}
