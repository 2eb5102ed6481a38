import { git, type Repository } from "../git/repository.ts";
import { connect } from "../github/connect.ts";
import { environmentToken } from "../github/credentials.ts";
import { explainRefusal } from "../github/refusals.ts";
import { Repo } from "../github/repo.ts";
import { GitHubError, RateLimitError } from "../github/retry.ts";
import { InputError } from "../text/input-error.ts";

export type Variables = Readonly<Record<string, string | undefined>>;

const ADDRESS = /^(?:[a-z+]+:\/\/)?(?:[^/]*@)?([\w.-]+)(?::\d+\/|:\/?|\/)([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/i;

const GITHUB_HOST = /^(www\.|ssh\.)?github\.com$/i;

/** The rest of the address is never printed, as it may hold a password. */
async function readOrigin({ root }: Repository): Promise<{ host: string; fullName: string | undefined }> {
  const [, host = "", fullName] = ADDRESS.exec((await git(root, ["ls-remote", "--get-url", "origin"])).trim()) ?? [];
  return { host, fullName };
}

/** The page of the repository that the remote `origin` names. Undefined if that is not on GitHub. */
export async function originUrl(repository: Repository, env: Variables): Promise<string | undefined> {
  const { host, fullName } = await readOrigin(repository);
  if (fullName === undefined) return undefined;
  if (GITHUB_HOST.test(host)) return `https://github.com/${fullName}`;
  return env.GITHUB_API_URL?.trim() ? `https://${host}/${fullName}` : undefined;
}

/** The repository on GitHub that the remote `origin` names, signed in with GITHUB_TOKEN. */
export async function connectToOrigin(repository: Repository, env: Variables): Promise<Repo> {
  const token = environmentToken(env);
  const { GITHUB_API_URL } = env;
  const { host, fullName } = await readOrigin(repository);
  if (fullName === undefined) {
    throw new InputError("The remote `origin` names no repository on GitHub. Add it with `git remote add origin`.");
  }
  if (!GITHUB_HOST.test(host) && !GITHUB_API_URL?.trim()) {
    throw new InputError(`The remote \`origin\` is on ${host}. Set GITHUB_API_URL to that server's API.`);
  }
  return new Repo(connect(token, GITHUB_API_URL), fullName);
}

/**
 * Says what went wrong with a request, and what to do. Any other kind of error is rethrown.
 * @param needs completes "The token needs", as in "to write issues".
 */
export function describeRequestError(error: unknown, needs: string): string {
  if (error instanceof InputError || error instanceof RateLimitError) return error.message;
  if (!(error instanceof GitHubError)) throw error;
  if (error.status === 401) return "GitHub does not accept GITHUB_TOKEN. Check that it has not expired.";
  if (error.status === undefined) return explainRefusal(error, "Check the connection, and try again.");
  // GitHub answers 404 where a classic token lacks a scope.
  const scope = error.status === 404 ? " A classic token also needs the scope `repo`." : "";
  return explainRefusal(error, `The token needs ${needs}.${scope}`);
}
