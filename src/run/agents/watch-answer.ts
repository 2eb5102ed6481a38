/** What a line of an agent's output shows: that the agent has answered, that it is still at work, or neither. */
export type ReadLine = (line: string) => "answered" | "working" | undefined;

/** How long an agent that has answered gets to exit by itself. A server or a watcher that it started may hold it. */
export const EXIT_GRACE_MS = 10_000;

/** Follows an agent's standard output, and calls `onLinger` if the agent is still there some time after its answer. */
export function watchAnswer(readLine: ReadLine, maxLine: number, onLinger: () => void) {
  let unfinished = "";
  let timer: NodeJS.Timeout | undefined;
  const cancel = (): void => {
    clearTimeout(timer);
    timer = undefined;
  };
  return {
    add(chunk: string): void {
      const [first = "", ...rest] = chunk.split("\n");
      const lines = [unfinished + first, ...rest];
      const last = lines.at(-1) ?? "";
      unfinished = last.length > maxLine ? "" : last;
      // The unfinished line is read too, since an answer need not end with a line break.
      for (const line of lines.reverse()) {
        const shown = line.trim() === "" ? undefined : readLine(line.trim());
        if (shown === undefined) continue;
        cancel();
        if (shown === "answered") timer = setTimeout(onLinger, EXIT_GRACE_MS);
        return;
      }
    },
    hasAnswered: (): boolean => timer !== undefined,
    cancel,
  };
}
