import type { Change } from "../change/change.ts";
import { environmentToken } from "../github/credentials.ts";
import type { CommentOptions } from "../plan/render/comment.ts";
import type { Sources } from "../project/plan-for.ts";
import type { Project } from "../project/project.ts";
import { commentOptionsFor } from "../pull-flow/comment-options.ts";
import { type WithSnapshot, withPull } from "../pull-flow/inspect-pull.ts";
import { judgePull } from "../pull-flow/judge-pull.ts";
import { pullSources } from "../pull-flow/plan-sources.ts";
import { InputError } from "../text/input-error.ts";

const PULL = /^(?:https?:\/\/(?:www\.)?([^/]+)\/)?([\w-]+\/[\w.-]+)(?:#|\/pull\/)(\d{1,9})(?:[/?#].*)?$/;

const REPOSITORY = /^(?:https?:\/\/(?:www\.)?([^/]+)\/)?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/;

/** The `OWNER/REPO` that `--repo` names. */
export function parseRepository(spec: string): string {
  const [, host = "github.com", fullName] = REPOSITORY.exec(spec.trim()) ?? [];
  if (fullName === undefined)
    throw new InputError(`--repo is ${JSON.stringify(spec)}. Write it as OWNER/REPO, or give its address.`);
  checkHost("--repo", host);
  return fullName;
}

function checkHost(option: string, host: string): void {
  if (host.toLowerCase() !== "github.com" && !process.env.GITHUB_API_URL?.trim()) {
    throw new InputError(`${option} is on ${host}, not on github.com. Set GITHUB_API_URL to that server's API.`);
  }
}

/** Reads the pull request that `--pr` names, with the environment's token. */
export async function withRemotePull<T>(spec: string, use: WithSnapshot<T>): Promise<T> {
  const [, host = "github.com", fullName, digits] = PULL.exec(spec.trim()) ?? [];
  if (fullName === undefined)
    throw new InputError(`--pr is ${JSON.stringify(spec)}. Write it as OWNER/REPO#N, or give its address.`);
  checkHost("--pr", host);
  const { GITHUB_API_URL } = process.env;
  const token = environmentToken(process.env);
  return withPull({ fullName, number: Number(digits), token, tokenName: "GITHUB_TOKEN", apiUrl: GITHUB_API_URL }, use);
}

export function withRemoteChange<T>(
  spec: string,
  use: (found: { change: Change; project: Project; sources: Sources; comment: CommentOptions }) => Promise<T>,
): Promise<T> {
  return withRemotePull(spec, async (context, { pullState }) => {
    const judged = await judgePull(context, pullState);
    const { change, project } = judged;
    const sources = await pullSources(context.repo, judged);
    const comment = { ...commentOptionsFor(judged), ...(pullState.state !== "OPEN" && { gate: [] }) };
    return use({ change, project, sources, comment });
  });
}
