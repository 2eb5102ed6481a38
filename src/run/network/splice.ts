import type { Duplex } from "node:stream";

/** Passes bytes both ways. Each direction may end alone, and a failure of one side ends the other. */
export function splice(inner: Duplex, outer: Duplex): void {
  for (const [from, to] of [
    [inner, outer],
    [outer, inner],
  ] as const) {
    const close = (): void => void (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
    from.on("error", () => {}).on("close", close);
    if (from.destroyed) close();
    else from.pipe(to);
  }
}
