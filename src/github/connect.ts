import { Octokit } from "@octokit/rest";
import { retryPolicy } from "./retry.ts";

/** An Octokit with the `retryPolicy` plugin. It comes from `connect` or, in the App, from Probot. */
export type Client = Pick<Octokit, "rest" | "paginate" | "graphql">;

const RetryingOctokit = Octokit.plugin(retryPolicy);
const ignore = (): void => {};

/** A client for a token. Octokit's own log is off, because the caller of a failed request reports it. */
export function connect(token: string | undefined, baseUrl: string | undefined): Client {
  return new RetryingOctokit({
    auth: token,
    baseUrl: apiRoot(baseUrl),
    userAgent: "swarmgate",
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
}

/** The API's address without a trailing slash. The default is github.com's. */
export function apiRoot(url: string | undefined): string {
  return url?.trim().replace(/\/$/, "") || "https://api.github.com";
}
