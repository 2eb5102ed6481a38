import { RULE_REFUSAL, refusalAdvice, refusalOf } from "../../github/refusals.ts";
import { GitHubError, RateLimitError } from "../../github/retry.ts";
import { InputError } from "../../text/input-error.ts";

// What to tell a person when publishing fails. A re-run uses the same commits, workflow file and config, so it is
// advised only where the cause may pass, or after a change that a re-run will see.

const RERUN = "re-run the failed job";
export const PUSH_BY_HAND =
  "Download the run's artifact, fetch the commits from its `work.bundle`, and sign and push them yourself.";

export const WORKFLOW_REFUSAL = /refusing to allow .{1,40} to create or update workflow/i;
export const SIGNATURE_REFUSAL = /must have (?:verified|valid) signatures/i;

/** A failure whose way out is known where it is thrown. */
export class PublishError extends InputError {
  /** Markdown. */
  readonly advice: string;
  /** What GitHub said. */
  readonly detail: string;

  constructor(advice: string, detail = "") {
    super([advice, detail].filter(Boolean).join("\n"));
    this.advice = advice;
    this.detail = detail;
  }
}

/** Empty for a bug, whose message is for the log alone. */
export function causeOf(error: unknown): string {
  if (error instanceof PublishError) return error.detail;
  return error instanceof InputError || error instanceof GitHubError ? error.message : "";
}

/** @param howToRetry how to begin a new workflow run, such as "set `swarm:continue`". */
export function adviceFor(error: unknown, howToRetry: string): string {
  if (error instanceof PublishError) return error.advice;
  if (error instanceof RateLimitError) return `Wait until GitHub's rate limit has passed, then ${RERUN}.`;
  if (refusalOf(error)) return `${refusalAdvice(error)} Then ${RERUN}.`;
  const cause = causeOf(error);
  const advice: [RegExp, string][] = [
    [
      /push cannot contain secrets|push protection/i,
      `GitHub found a secret in the work. If it is none, allow it at the link in the log, then ${RERUN}. If it is one, revoke it and start a new run.`,
    ],
    [
      SIGNATURE_REFUSAL,
      `The branch needs signed commits, and GitHub did not sign these. It never signs for a personal access token, and on Enterprise Server only with web commit signing on. If that is the cause, change it and ${howToRetry}. Otherwise: ${PUSH_BY_HAND}`,
    ],
    [
      RULE_REFUSAL,
      `A rule of this repository refuses the push. Have an admin exempt the branch from the rule below, or let the App that publishes bypass it. Then ${RERUN}.`,
    ],
    [
      /\bGH001\b|too large|too much to check|past the limit of/i,
      "The work is too large to publish. Say in the request which files to leave out, or split it, and start a new run.",
    ],
    [/archived/i, `The repository is archived. Unarchive it, then ${RERUN}.`],
    [/IP allow list/i, `The organisation's IP allow list lacks this runner. Have an owner add it, then ${RERUN}.`],
    [
      /exists; cannot create|directory file conflict/i,
      `Another branch's name is in the way, as \`swarm\` is for \`swarm/issue-1\`. Rename that branch, then ${RERUN}.`,
    ],
    [
      /not accessible by|permission to \S+ denied|write access to repository not granted|returned error: 403/i,
      `The publish job's token lacks a permission. Give that job, or the App, write access to contents, issues and pull requests. Then ${howToRetry}, since a re-run keeps the old workflow file.`,
    ],
    [
      /^run\.json/,
      "The saved run cannot be read. Use one version of Swarmgate in all three jobs, and start a new run.",
    ],
  ];
  const known = advice.find(([pattern]) => pattern.test(cause))?.[1];
  if (known) return known;
  return error instanceof GitHubError && error.status !== undefined
    ? `GitHub refused the request below. Remove the cause that it names, then ${RERUN}.`
    : `The cause may be temporary: ${RERUN}. If that fails in the same way, ${howToRetry}.`;
}
