import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import * as z from "zod";

/** Past this, waiting would hold up everything behind it; the next event or the sweep tries again. */
const MAX_WAIT_MS = 60_000;

const failureSchema = z.object({
  message: z.string(),
  status: z.number().optional(),
  response: z.object({ headers: z.record(z.string(), z.unknown()).optional() }).optional(),
  // GraphQL reports failures inside a 200.
  headers: z.record(z.string(), z.unknown()).optional(),
  errors: z.array(z.object({ type: z.string().optional() })).optional(),
});

/** A request that failed. `status` is undefined when GitHub could not be reached, or refused only for the moment. */
export class GitHubError extends Error {
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.name = "GitHubError";
    this.status = status;
  }
}

const GRAPHQL_STATUS: Readonly<Record<string, number>> = { NOT_FOUND: 404, FORBIDDEN: 403, INSUFFICIENT_SCOPES: 403 };

/** Tries again after a server error, a lost connection or a short rate limit. @throws GitHubError */
export async function withRetries<T>(what: string, send: () => Promise<T>): Promise<T> {
  try {
    return await pRetry(send, {
      retries: 3,
      minTimeout: 200,
      shouldRetry: async ({ error }) => {
        const { status, waitMs } = classify(error);
        if (status !== undefined || waitMs > MAX_WAIT_MS) return false;
        await sleep(waitMs);
        return true;
      },
    });
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    throw new GitHubError(`${what} failed: ${message.replace(/\s+/g, " ").slice(0, 300)}`, classify(error).status);
  }
}

/** `status` is set only for a lasting refusal. */
function classify(error: unknown): { status?: number; waitMs: number } {
  const failure = failureSchema.safeParse(error).data;
  const headers = failure?.response?.headers ?? failure?.headers ?? {};
  const status = failure?.status ?? GRAPHQL_STATUS[failure?.errors?.[0]?.type ?? ""];
  if (status === undefined || status === 403 || status === 429) {
    if (headers["retry-after"] !== undefined) return { waitMs: Number(headers["retry-after"]) * 1000 || 0 };
    if (headers["x-ratelimit-remaining"] === "0") {
      return { waitMs: Math.max(0, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now() || 0) };
    }
  }
  const passing = status === undefined || status >= 500 || status === 429 || /rate limit/i.test(failure?.message ?? "");
  return passing ? { waitMs: 0 } : { status, waitMs: 0 };
}
