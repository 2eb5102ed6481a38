import { setTimeout as sleep } from "node:timers/promises";
import pRetry from "p-retry";
import * as z from "zod";

/** Past this, waiting would hold up everything behind it; the next event or the sweep tries again. */
const MAX_WAIT_MS = 60_000;
/** GitHub asks for a minute's pause when a secondary limit names no time, and may ban a client that presses on. */
const SECONDARY_WAIT_MS = 60_000;

/** A second one of these replaces the first. Any other POST would create its thing twice. */
const REPEATABLE_POST = /\/(?:check-runs|access_tokens|statuses\/[^/]+)$/;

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
  /** A try went unanswered, so the write may have landed, and be the very reason for a later refusal. */
  readonly mayHaveLanded: boolean;

  constructor(message: string, status?: number, mayHaveLanded = false) {
    super(message);
    this.name = "GitHubError";
    this.status = status;
    this.mayHaveLanded = mayHaveLanded;
  }
}

/** A rate limit that outlasted the retries. It says nothing about the token's rights. */
export class RateLimitError extends GitHubError {
  readonly waitMs: number;

  constructor(message: string, waitMs: number) {
    super(`${message}\nThis is GitHub's rate limit. Try again in ${Math.max(1, Math.ceil(waitMs / 60_000))} min.`);
    this.waitMs = waitMs;
  }
}

const GRAPHQL_STATUS: Readonly<Record<string, number>> = { NOT_FOUND: 404, FORBIDDEN: 403, INSUFFICIENT_SCOPES: 403 };

/**
 * Tries again after a server error, a lost connection or a short rate limit.
 * @param what the route of a REST request, or else a few words.
 * @throws GitHubError
 */
export async function withRetries<T>(what: string, send: () => Promise<T>): Promise<T> {
  const repeatable = !what.startsWith("POST ") || REPEATABLE_POST.test(what);
  let unanswered = false;
  try {
    return await pRetry(send, {
      retries: 3,
      minTimeout: 200,
      shouldRetry: async ({ error }) => {
        const { status, limitMs } = classify(error);
        // A limited request was turned away. After any other passing fault, a write may have landed.
        if (limitMs === undefined) {
          unanswered ||= status === undefined;
          return status === undefined && repeatable;
        }
        if (limitMs > MAX_WAIT_MS) return false;
        await sleep(limitMs);
        return true;
      },
    });
  } catch (error) {
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ").slice(0, 300);
    const message = `${what} failed: ${cause.trim() || "no reason was given"}`;
    const { status, limitMs } = classify(error);
    throw limitMs === undefined ? new GitHubError(message, status, unanswered) : new RateLimitError(message, limitMs);
  }
}

/** `status` is set only for a lasting refusal, and `limitMs`, the time to wait, only for a rate limit. */
function classify(error: unknown): { status?: number; limitMs?: number } {
  const failure = failureSchema.safeParse(error).data;
  const headers = failure?.response?.headers ?? failure?.headers ?? {};
  const type = failure?.errors?.[0]?.type ?? "";
  const status = failure?.status ?? GRAPHQL_STATUS[type];
  if (status !== undefined && status !== 403 && status !== 429) return status >= 500 ? {} : { status };

  if (headers["retry-after"] !== undefined) return { limitMs: Number(headers["retry-after"]) * 1000 || 0 };
  if (headers["x-ratelimit-remaining"] === "0") {
    return { limitMs: Math.max(0, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now() || 0) };
  }
  const message = failure?.message ?? "";
  if (/secondary rate limit/i.test(message)) return { limitMs: SECONDARY_WAIT_MS };
  return status === 429 || type === "RATE_LIMITED" || /rate limit/i.test(message) ? { limitMs: 0 } : { status };
}
