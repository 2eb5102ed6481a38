import { Octokit } from "@octokit/core";
import type { Client } from "./repo.ts";

const ignore = (): void => {};

/** A client for a token. Failed requests are reported by whoever made them, so Octokit's own log is off. */
export function connect(token: string | undefined, baseUrl: string | undefined): Client {
  return new Octokit({
    auth: token,
    baseUrl: apiRoot(baseUrl),
    userAgent: "swarmgate",
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
  });
}

export function apiRoot(url: string | undefined): string {
  return url?.trim().replace(/\/$/, "") || "https://api.github.com";
}
