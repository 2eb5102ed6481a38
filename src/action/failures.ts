import { refusalAdvice } from "../github/refusals.ts";
import { GitHubError } from "../github/retry.ts";
import { InputError } from "../text/input-error.ts";

/** How the job signed in: the gate's job with a token, another job with a token, or any job with the App's key. */
type SignInKind = "gateToken" | "runToken" | "appKey";

const NOT_FOUND = "Check that the pull request exists, and that the token or the App can see this repository.";

/** What to tell the user, by the HTTP status of GitHub's error. */
const ADVICE: Readonly<Record<SignInKind, Readonly<Record<number, string>>>> = {
  gateToken: {
    401: "GitHub does not accept the input `token`. Leave it out to use GITHUB_TOKEN.",
    403: "The job needs `contents: read`, `issues: read`, `pull-requests: write` and `statuses: write`. A fork's `pull_request` run never has them, so use the relay workflow.",
    404: NOT_FOUND,
  },
  runToken: { 403: "Give each job the permissions that it has in Swarmgate's swarm-run.yml or swarm-verify.yml." },
  appKey: {
    403: "The App needs the permissions in Swarmgate's app.yml. After you add one, accept it on the installation's page.",
    404: NOT_FOUND,
  },
};

/** The message for the job's log. Only an unexpected error, which is a bug in Swarmgate, shows a stack trace. */
export function describeFailure(error: unknown, signInKind: SignInKind): string {
  if (error instanceof InputError) return error.message;
  if (!(error instanceof GitHubError)) return String(error instanceof Error ? error.stack : error);
  const advice = refusalAdvice(error, ADVICE[signInKind][error.status ?? 0]);
  return advice ? `${error.message}\n${advice}` : error.message;
}

/** Turns GitHub's refusal to give the App a token into an error that says what to check. */
export function signInFailure(error: unknown, repository: string): unknown {
  const status = error instanceof GitHubError ? error.status : undefined;
  if (status === 401) {
    return new InputError(
      "GitHub does not accept `app-id` with this `private-key`. Check that both belong to one App, and that the key has not been deleted.",
    );
  }
  if (status === 404) {
    return new InputError(`The App is not installed on ${repository}. Install it there, or check \`app-id\`.`);
  }
  return error;
}
