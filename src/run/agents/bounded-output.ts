/** Collects a stream of any length, and keeps about `limit` characters of it: the start and the end. */
export function boundedOutput(limit: number) {
  const headSize = Math.floor(limit / 4);
  const tailSize = limit - headSize;
  let head = "";
  let tail = "";
  let total = 0;
  return {
    add(chunk: string): void {
      total += chunk.length;
      const room = headSize - head.length;
      head += chunk.slice(0, room);
      tail += chunk.slice(room);
      if (tail.length > 2 * tailSize) tail = tail.slice(-tailSize);
    },
    text(): string {
      if (total <= limit) return head + tail;
      // Cut between words only: half of a secret would not be recognised, and so not redacted.
      const start = head.slice(0, Math.max(head.lastIndexOf("\n"), head.lastIndexOf(" "), 0));
      const end = tail.slice(-tailSize).replace(/^\S*\s?/, "");
      return `${start}\n[${total - start.length - end.length} characters left out]\n${end}`;
    },
  };
}
