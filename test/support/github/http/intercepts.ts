import type { ApiRequest, Reply } from "./exchange.ts";

export type Intercept = {
  match: (request: ApiRequest) => boolean;
  /** May return a `Reply`, to fake a fault. Anything else, such as what a story's step returns, is ignored. */
  act: (request: ApiRequest) => unknown;
  times: number;
  when: "before" | "after";
};

export async function runIntercepts(
  all: Set<Intercept>,
  when: Intercept["when"],
  request: ApiRequest,
): Promise<Reply | undefined> {
  for (const intercept of [...all]) {
    if (!all.has(intercept) || intercept.when !== when || !intercept.match(request)) continue;
    // Spent before it acts, so that requests made while this one is held pass by.
    if (--intercept.times <= 0) all.delete(intercept);
    const result = await intercept.act(request);
    if (isReply(result)) return result;
  }
  return undefined;
}

function isReply(value: unknown): value is Reply {
  return typeof value === "object" && value !== null && !(value instanceof Response) && "status" in value;
}
