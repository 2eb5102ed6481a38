import type { Change } from "../change/change.ts";
import { voiceOn } from "../github/check.ts";
import { apiRoot, connect } from "../github/connect.ts";
import { readChange } from "../github/diffs.ts";
import { headOf } from "../github/open-pulls.ts";
import { Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import { readSnapshot, type Snapshot } from "../github/snapshot.ts";
import { type Context, projectAt } from "../handlers/context.ts";
import { pullSources } from "../handlers/plan-sources.ts";
import { InputError } from "../input/input-error.ts";
import { environmentToken } from "../input/token.ts";
import type { Sources } from "../project/plan-for.ts";
import type { Project } from "../project/project.ts";

const PULL = /^(?:https?:\/\/(?:www\.)?([^/]+)\/)?([\w-]+\/[\w.-]+)(?:#|\/pull\/)(\d{1,9})(?:[/?#].*)?$/;

type Use<T> = (context: Context, snapshot: Snapshot) => Promise<T>;

/** Reads the pull request that `--pr` names, with the environment's token. */
export async function withRemotePull<T>(spec: string, use: Use<T>): Promise<T> {
  const [, host = "github.com", fullName, digits] = PULL.exec(spec.trim()) ?? [];
  if (fullName === undefined)
    throw new InputError(`--pr is ${JSON.stringify(spec)}. Write it as OWNER/REPO#N, or give its address.`);
  const { GITHUB_API_URL } = process.env;
  if (host.toLowerCase() !== "github.com" && !GITHUB_API_URL?.trim()) {
    throw new InputError(`--pr is on ${host}, not on github.com. Set GITHUB_API_URL to that server's API.`);
  }
  const token = environmentToken(process.env);
  return withPull({ fullName, number: Number(digits), token, tokenName: "GITHUB_TOKEN", apiUrl: GITHUB_API_URL }, use);
}

/** Reads a pull request as an onlooker, and turns GitHub's failures into advice. */
export async function withPull<T>(
  pull: { fullName: string; number: number; token: string; tokenName: string; apiUrl: string | undefined },
  use: Use<T>,
): Promise<T> {
  const { fullName, number, token, tokenName, apiUrl } = pull;
  const repo = new Repo(connect(token, apiUrl), fullName);
  try {
    const voice = await voiceOn(repo, await headOf(repo, number));
    return await use({ repo, voice }, await readSnapshot(repo, voice, number));
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    if (error instanceof RateLimitError) throw new InputError(error.message);
    if (error.status === 404)
      throw new InputError(
        `There is no pull request ${fullName}#${number} that ${tokenName} can see. Check the name and the token's access.`,
      );
    if (error.status === 401)
      throw new InputError(`GitHub does not accept ${tokenName}. Check that it has not expired.`);
    const advice =
      error.status === 403
        ? "The token must be able to read contents, pull requests, issues and statuses."
        : `Check the connection to ${apiRoot(apiUrl)}, and try again.`;
    throw new InputError(`${error.message}\n${advice}`);
  }
}

export function withRemoteChange<T>(
  spec: string,
  use: (found: { change: Change; project: Project; sources: Sources }) => Promise<T>,
): Promise<T> {
  return withRemotePull(spec, async ({ repo }, { subject }) => {
    const [{ change }, project] = await Promise.all([readChange(repo, subject), projectAt(repo, subject.defaultTip)]);
    return use({ change, project, sources: await pullSources(repo, project, subject) });
  });
}
