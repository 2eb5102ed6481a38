import { liveProgress, plainProgress } from "../run/progress.ts";
import type { Progress } from "../run/run.ts";
import { warn } from "./output.ts";

const CANCELLED = 130;

/** Runs long work with progress on standard error. Returns its exit code, or 130 after Ctrl-C. */
export async function cancellable(work: (progress: Progress, signal: AbortSignal) => Promise<number>): Promise<number> {
  const cancel = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => cancel.abort());
  const progress =
    process.stderr.isTTY && !process.env.CI ? liveProgress(process.stderr) : plainProgress(process.stderr);
  try {
    return await work(progress, cancel.signal);
  } catch (error) {
    if (!cancel.signal.aborted) throw error;
    warn("Cancelled.");
    return CANCELLED;
  }
}
