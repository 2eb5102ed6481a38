import { unescape as decodePath } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import type { Octokit } from "@octokit/rest";
import pRetry from "p-retry";
import * as z from "zod";

const TIMEOUT_MS = 30_000;
/** A longer wait for a rate limit would hold up other work. The next event or the sweep tries again instead. */
const MAX_WAIT_MS = 60_000;
/** GitHub asks for a minute's pause when a secondary limit names no time, and may ban a client that does not pause. */
const SECONDARY_WAIT_MS = 60_000;

/** POSTs that are safe to send twice, because the second result replaces the first. Others would create a duplicate. */
const REPEATABLE_POST = /\/(?:check-runs|access_tokens|statuses\/[^/]+)$/;

const GRAPHQL_STATUS: Readonly<Record<string, number>> = { NOT_FOUND: 404, FORBIDDEN: 403, INSUFFICIENT_SCOPES: 403 };

const failureSchema = z.object({
  message: z.string(),
  status: z.number().optional(),
  response: z.object({ headers: z.record(z.string(), z.unknown()).optional() }).optional(),
  // GraphQL reports failures inside a 200.
  headers: z.record(z.string(), z.unknown()).optional(),
  errors: z.array(z.object({ type: z.string().optional() })).optional(),
});

/** A request that failed. `status` is set only if GitHub refused it for good: not for a 5xx, a timeout or a rate limit. */
export class GitHubError extends Error {
  readonly status: number | undefined;
  /**
   * An earlier try got no answer, so GitHub may have carried it out. That can explain this error: a label that the
   * first try removed gives a 404 on the second.
   */
  readonly mayHaveLanded: boolean;

  constructor(message: string, status?: number, mayHaveLanded = false) {
    super(message);
    this.name = "GitHubError";
    this.status = status;
    this.mayHaveLanded = mayHaveLanded;
  }
}

/** A rate limit that outlasted the retries. Even as a 403, it does not mean that the token lacks a permission. */
export class RateLimitError extends GitHubError {
  readonly waitMs: number;

  constructor(message: string, waitMs: number) {
    super(`${message}\nThis is GitHub's rate limit. Try again in ${Math.max(1, Math.ceil(waitMs / 60_000))} min.`);
    this.waitMs = waitMs;
  }
}

/** Null if GitHub refuses the request with one of these statuses. A rate limit is still thrown. */
export async function nullOnStatus<T>(statuses: readonly number[], request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof GitHubError && error.status !== undefined && statuses.includes(error.status)) return null;
    throw error;
  }
}

/**
 * An Octokit plugin that gives each request a timeout, retries it, and turns its failure into a GitHubError. If the
 * request has the option `parseReply` (see replies.ts), a try succeeds only if the reply's body parses.
 */
export function retryPolicy(octokit: Pick<Octokit, "hook" | "request">): void {
  octokit.hook.wrap("request", (send, options) => {
    const { signal: callersSignal, parseReply } = options.request ?? {};
    // A caller that sets its own deadline gets a single try, and Octokit's own error.
    if (callersSignal) return send(options);

    const tryOnce = () =>
      withTimeout(async (signal) => {
        // Changed in place, because Octokit gives the inner hooks this object whatever `send` is called with.
        options.request = { ...options.request, signal };
        const response = await send(options);
        return parseReply ? { ...response, data: parseReply(response.data) } : response;
      });
    // Octokit raises GraphQL errors only after this hook has returned, so `Repo.graphql` retries those requests.
    if (options.method === "POST" && options.url.endsWith("/graphql")) return tryOnce();

    const { method, url } = octokit.request.endpoint.parse(options);
    return withRetries(`${method} ${decodePath(url.replace(options.baseUrl, "").replace(/\?.*/, ""))}`, tryOnce);
  });
}

/** Clears its timer when done. `AbortSignal.timeout` would keep each finished request in memory for the full time. */
async function withTimeout<T>(send: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(
    () => deadline.abort(new DOMException("GitHub did not answer in time", "TimeoutError")),
    TIMEOUT_MS,
  );
  try {
    return await send(deadline.signal);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Tries again after a server error, a lost connection or a short rate limit.
 * @param description starts the error message. For REST it is the method and path, as in `GET /repos/acme/shop`.
 * @throws GitHubError
 */
export async function withRetries<T>(description: string, send: () => Promise<T>): Promise<T> {
  const repeatable = !description.startsWith("POST ") || REPEATABLE_POST.test(description);
  let unanswered = false;
  try {
    return await pRetry(send, {
      retries: 3,
      minTimeout: 200,
      shouldRetry: async ({ error }) => {
        // The App fetches its installation token inside another request, and that fetch has had its own retries.
        if (error instanceof GitHubError) return false;
        const { status, waitMs } = classify(error);
        // GitHub does not carry out a rate-limited request. After any other temporary failure, it may have.
        if (waitMs === undefined) {
          unanswered ||= status === undefined;
          return status === undefined && repeatable;
        }
        if (waitMs > MAX_WAIT_MS) return false;
        await sleep(waitMs);
        return true;
      },
    });
  } catch (error) {
    if (error instanceof GitHubError) throw error;
    const cause = (error instanceof Error ? error.message : String(error)).replace(/\s+/g, " ").slice(0, 300);
    const message = `${description} failed: ${cause.trim() || "no reason was given"}`;
    const { status, waitMs } = classify(error);
    throw waitMs === undefined ? new GitHubError(message, status, unanswered) : new RateLimitError(message, waitMs);
  }
}

/** `status` is set only for a permanent refusal, and `waitMs` only for a rate limit. */
function classify(error: unknown): { status?: number; waitMs?: number } {
  const failure = failureSchema.safeParse(error).data;
  const headers = failure?.response?.headers ?? failure?.headers ?? {};
  const type = failure?.errors?.[0]?.type ?? "";
  const status = failure?.status ?? GRAPHQL_STATUS[type];
  if (status !== undefined && status !== 403 && status !== 429) return status >= 500 ? {} : { status };

  if (headers["retry-after"] !== undefined) return { waitMs: Number(headers["retry-after"]) * 1000 || 0 };
  if (headers["x-ratelimit-remaining"] === "0") {
    return { waitMs: Math.max(0, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now() || 0) };
  }
  const message = failure?.message ?? "";
  if (/secondary rate limit/i.test(message)) return { waitMs: SECONDARY_WAIT_MS };
  return status === 429 || type === "RATE_LIMITED" || /rate limit/i.test(message) ? { waitMs: 0 } : { status };
}
