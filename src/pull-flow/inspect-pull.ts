import { renderCheck } from "../gate/render.ts";
import { type Verdict, verdict } from "../gate/verdict.ts";
import { detectCheckMode } from "../github/check.ts";
import { apiRoot, connect } from "../github/connect.ts";
import { readHead } from "../github/open-pulls.ts";
import { refusalAdvice } from "../github/refusals.ts";
import { Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import { readSnapshot, type Snapshot } from "../github/snapshot.ts";
import { InputError } from "../text/input-error.ts";
import type { HandlerContext } from "./context.ts";
import { judgeHead, judgePull } from "./judge-pull.ts";
import { judgeMerge } from "./merged/judge-merge.ts";
import { mergeVerdict } from "./merged/render.ts";

// What the CLI and the library use to look at a pull request. Nothing here writes to GitHub.

export type WithSnapshot<T> = (context: HandlerContext, snapshot: Snapshot) => Promise<T>;

/** Reads a pull request and passes it to `use`. An error from GitHub becomes an `InputError` that says what to do. */
export async function withPull<T>(
  pull: { fullName: string; number: number; token: string; tokenName: string; apiUrl: string | undefined },
  use: WithSnapshot<T>,
): Promise<T> {
  const { fullName, number, token, tokenName, apiUrl } = pull;
  const repo = new Repo(connect(token, apiUrl), fullName);
  try {
    const checkMode = await detectCheckMode(repo, await readHead(repo, number));
    return await use({ repo, checkMode }, await readSnapshot(repo, checkMode, number));
  } catch (error) {
    throw withAdvice(error, { subject: `pull request ${fullName}#${number}`, tokenName, apiUrl });
  }
}

/** Turns an error from GitHub into an `InputError` that says what to do. Any other error is returned as it is. */
export function withAdvice(
  error: unknown,
  { subject, tokenName, apiUrl }: { subject: string; tokenName: string; apiUrl: string | undefined },
): unknown {
  if (!(error instanceof GitHubError)) return error;
  if (error instanceof RateLimitError) return new InputError(error.message);
  if (error.status === 404)
    return new InputError(`There is no ${subject} that ${tokenName} can see. Check the name and the token's access.`);
  if (error.status === 401)
    return new InputError(`GitHub does not accept ${tokenName}. Check that it has not expired.`);
  const advice =
    error.status === 403
      ? "The token must be able to read contents, pull requests, issues and statuses."
      : `Check the connection to ${apiRoot(apiUrl)}, and try again.`;
  return new InputError(`${error.message}\n${refusalAdvice(error, advice)}`);
}

export async function readVerdict(context: HandlerContext, snapshot: Snapshot): Promise<Verdict> {
  const { state, merge } = snapshot.pullState;
  if (merge) return mergeVerdict(await judgeMerge(context, snapshot, merge));
  if (state !== "OPEN") return verdict("pending", "The pull request is closed, and was not merged");
  return judgeHead(context, snapshot, await judgePull(context, snapshot.pullState));
}

export function verdictJson(result: Verdict): Verdict {
  const { state, approvals, next, notes, problems, requirements } = result;
  return { state, title: renderCheck(result).title, approvals, next, notes, problems, requirements };
}
