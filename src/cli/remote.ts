import type { Memory } from "../casting/memory.ts";
import type { Change } from "../change/change.ts";
import { voiceOn } from "../github/check.ts";
import { apiRoot, connect } from "../github/connect.ts";
import { readChange } from "../github/diffs.ts";
import { headOf } from "../github/open-pulls.ts";
import { Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import { readSnapshot, type Snapshot } from "../github/snapshot.ts";
import { type Context, memoryOf, projectAt } from "../handlers/context.ts";
import { InputError } from "../input/input-error.ts";
import type { Project } from "../project/project.ts";

const PULL = /^(?:https?:\/\/(?:www\.)?([^/]+)\/)?([\w-]+\/[\w.-]+)(?:#|\/pull\/)(\d{1,9})(?:[/?#].*)?$/;

/** Reads the pull request that `--pr` names, as an onlooker, and turns GitHub's failures into advice. */
export async function withRemotePull<T>(
  spec: string,
  use: (context: Context, snapshot: Snapshot) => Promise<T>,
): Promise<T> {
  const [, host = "github.com", fullName, digits] = PULL.exec(spec.trim()) ?? [];
  if (fullName === undefined)
    throw new InputError(`--pr is ${JSON.stringify(spec)}. Write it as OWNER/REPO#N, or give its address.`);
  const { GITHUB_TOKEN, GITHUB_API_URL } = process.env;
  if (host.toLowerCase() !== "github.com" && !GITHUB_API_URL?.trim()) {
    throw new InputError(`--pr is on ${host}, not on github.com. Set GITHUB_API_URL to that server's API.`);
  }
  if (!GITHUB_TOKEN?.trim()) {
    throw new InputError(
      "GITHUB_TOKEN is not set, and GitHub's GraphQL API needs one even for public repositories. Try GITHUB_TOKEN=$(gh auth token).",
    );
  }
  // Node's own complaint about such a header would print the token.
  if (/[^!-~]/.test(GITHUB_TOKEN.trim())) {
    throw new InputError("GITHUB_TOKEN holds a space, a line break or another stray character. Set just the token.");
  }
  const repo = new Repo(connect(GITHUB_TOKEN.trim(), GITHUB_API_URL), fullName);
  const number = Number(digits);
  try {
    const voice = await voiceOn(repo, await headOf(repo, number));
    return await use({ repo, voice }, await readSnapshot(repo, voice, number));
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    if (error instanceof RateLimitError) throw new InputError(error.message);
    if (error.status === 404)
      throw new InputError(
        `There is no pull request ${fullName}#${number} that GITHUB_TOKEN can see. Check the name and the token's access.`,
      );
    if (error.status === 401)
      throw new InputError("GitHub does not accept GITHUB_TOKEN. Check that it has not expired.");
    const advice =
      error.status === 403
        ? "The token must be able to read contents, pull requests, issues and statuses."
        : `Check the connection to ${apiRoot(GITHUB_API_URL)}, and try again.`;
    throw new InputError(`${error.message}\n${advice}`);
  }
}

export function readRemotePull(spec: string): Promise<{ change: Change; project: Project; memory: Memory }> {
  return withRemotePull(spec, async ({ repo }, { subject }) => {
    const [{ change }, project] = await Promise.all([readChange(repo, subject), projectAt(repo, subject.defaultTip)]);
    return { change, project, memory: await memoryOf(repo, project, subject.outcomesTip) };
  });
}
