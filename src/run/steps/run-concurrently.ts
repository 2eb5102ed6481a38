import pLimit from "p-limit";
import type { Run } from "../run.ts";

/** Works on the items side by side, as far as the run allows. One that fails lets the others finish first. */
export async function runConcurrently<T, R>(
  run: Run,
  items: readonly T[],
  parallel: boolean,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const limit = pLimit(parallel && run.config.run.mode === "parallel" ? run.recipe.max_concurrency : 1);
  const settled = await Promise.allSettled(items.map((item) => limit(() => work(item))));
  return settled.map((outcome) => {
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  });
}
