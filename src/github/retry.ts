import { unescape as decodePath } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import type { Octokit } from "@octokit/rest";
import pRetry from "p-retry";
import * as z from "zod";

const TIMEOUT_MS = 30_000;
/** The longest that the Action and the CLI wait for a rate limit. After a longer one, the next event or sweep tries again. */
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

/** A rate limit that was not waited out. Even as a 403, it does not mean that the token lacks a permission. */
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
    const { signal: callersSignal, parseReply, onRateLimit } = options.request ?? {};
    // A caller that sets its own deadline gets a single try, and Octokit's own error.
    if (callersSignal) return send(options);

    const { method, url } = octokit.request.endpoint.parse(options);
    const description = `${method} ${decodePath(url.replace(options.baseUrl, "").replace(/\?.*/, ""))}`;
    const isGraphql = isGraphqlRequest(options);

    const stopIfRateLimited = (failure: unknown): void => {
      const { waitMs, isHourly = false } = classify(failure);
      if (!onRateLimit || waitMs === undefined) return;
      onRateLimit({ waitMs, onlyGraphql: isGraphql && isHourly } satisfies RateLimit);
      throw new RateLimitError(describeFailure(description, failure), waitMs);
    };
    const tryOnce = () =>
      withTimeout(async (signal) => {
        // Changed in place, because Octokit gives the inner hooks this object whatever `send` is called with.
        options.request = { ...options.request, signal };
        const response = await Promise.resolve(send(options)).catch((error: unknown) => {
          if (!(error instanceof GitHubError)) stopIfRateLimited(error);
          throw error;
        });
        const errors = isGraphql ? response.data?.errors : undefined;
        if (Array.isArray(errors)) {
          const message = errors.map((error) => error?.message).join(" ");
          stopIfRateLimited({ message, errors, headers: response.headers });
        }
        return parseReply ? { ...response, data: parseReply(response.data) } : response;
      });
    // Octokit raises GraphQL errors only after this hook has returned, so `Repo.graphql` retries those requests.
    return isGraphql ? tryOnce() : withRetries(description, tryOnce);
  });
}

export function isGraphqlRequest({ method, url }: { readonly method: string; readonly url: string }): boolean {
  return method === "POST" && url.endsWith("/graphql");
}

export interface RateLimit {
  /** 0 if GitHub named no time, or one that has passed. */
  readonly waitMs: number;
  /** GraphQL's points for the hour are spent. REST has an allowance of its own, and still works. */
  readonly onlyGraphql: boolean;
}

/**
 * Makes a client with `retryPolicy` throw a RateLimitError at once, where it would wait. That includes the request for
 * its installation token. `onRateLimit` hears of every limit, even if the caller catches the error and carries on.
 */
export function failAtRateLimits(octokit: Pick<Octokit, "hook">, onRateLimit: (limit: RateLimit) => void): void {
  octokit.hook.before("request", (options) => {
    options.request = { ...options.request, onRateLimit };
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
        // Either `failAtRateLimits` threw it, or the App's request for an installation token did. That request is made
        // inside another, and has had its own retries.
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
    const message = describeFailure(description, error);
    const { status, waitMs } = classify(error);
    throw waitMs === undefined ? new GitHubError(message, status, unanswered) : new RateLimitError(message, waitMs);
  }
}

function describeFailure(description: string, error: unknown): string {
  const cause = (failureSchema.safeParse(error).data?.message ?? String(error)).replace(/\s+/g, " ").slice(0, 300);
  return `${description} failed: ${cause.trim() || "no reason was given"}`;
}

/** `status` is set only for a permanent refusal, and `waitMs` only for a rate limit. */
function classify(error: unknown): { status?: number; waitMs?: number; isHourly?: boolean } {
  const failure = failureSchema.safeParse(error).data;
  const headers = failure?.response?.headers ?? failure?.headers ?? {};
  const types = failure?.errors?.map(({ type }) => type) ?? [];
  const type = types.includes("RATE_LIMITED") ? "RATE_LIMITED" : (types[0] ?? "");
  const status = failure?.status ?? GRAPHQL_STATUS[type];
  if (status !== undefined && status !== 403 && status !== 429) return status >= 500 ? {} : { status };

  if (headers["retry-after"] !== undefined) return { waitMs: Number(headers["retry-after"]) * 1000 || 0 };
  if (headers["x-ratelimit-remaining"] === "0") {
    return { waitMs: Math.max(0, Number(headers["x-ratelimit-reset"]) * 1000 - Date.now() || 0), isHourly: true };
  }
  const message = failure?.message ?? "";
  if (/secondary rate limit/i.test(message)) return { waitMs: SECONDARY_WAIT_MS };
  return status === 429 || type === "RATE_LIMITED" || /rate limit/i.test(message) ? { waitMs: 0 } : { status };
}
