import { isListed } from "../config/accounts.ts";
import type { Repo } from "../github/repo.ts";
import { readReviewRequests, requestReviews } from "../github/review-requests.ts";
import type { Plan } from "../plan/plan.ts";
import type { JudgedPull } from "./judge-pull.ts";
import type { WriteOnce } from "./reconcile.ts";

/**
 * With `request_reviews`, asks the suggested people, unless Swarmgate has asked anyone on this pull request before.
 * Whoever has been asked by someone else, or has reviewed, is left alone.
 */
export async function askReviewers(
  repo: Repo,
  { number, project: { config }, pullState: { pull, self } }: JudgedPull,
  { reviewers }: Plan,
  write: WriteOnce,
): Promise<void> {
  const suggested = reviewers.flatMap(({ login }) => login ?? []);
  if (!config.ok || !config.value.request_reviews || pull.draft || suggested.length === 0) return;
  await write("review requests", number, async () => {
    const { requests, reviewedBy, cutShort } = await readReviewRequests(repo, number);
    if (cutShort || requests.some(({ by }) => by === self)) return false;
    const involved = [...requests.map(({ of }) => of), ...reviewedBy].filter((login) => login !== null);
    const toAsk = suggested.filter((login) => !isListed(login, involved));
    if (toAsk.length > 0) await requestReviews(repo, number, toAsk);
    // Neither the check nor the comment depends on it, so there is nothing to read again.
    return false;
  });
}
