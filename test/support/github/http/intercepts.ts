import type { ApiRequest, Reply } from "./exchange.ts";

export type Intercept = {
  match: (request: ApiRequest) => boolean;
  /** May return a `Reply`, to fake an error. Any other value, such as the SHA that `pr.push` returns, is ignored. */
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
    // Counted before it acts, so that it does not also catch the requests that arrive while it holds this one.
    if (--intercept.times <= 0) all.delete(intercept);
    const result = await intercept.act(request);
    if (isReply(result)) return result;
  }
  return undefined;
}

function isReply(value: unknown): value is Reply {
  return typeof value === "object" && value !== null && !(value instanceof Response) && "status" in value;
}
