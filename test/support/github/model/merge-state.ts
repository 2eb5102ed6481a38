import { ACTIONS_APP, botLogin } from "./apps.ts";
import { decidingResult } from "./checks.ts";
import { inForce } from "./push-rules.ts";
import { settingsOf } from "./settings.ts";
import type { PullState } from "./state.ts";

type RequiredCheck = { context: string; integration_id?: number };

/** GraphQL's `mergeStateStatus`, as far as the checks that rulesets require decide it. */
export function mergeState({ repo, base, head, draft, author }: PullState): "DRAFT" | "BLOCKED" | "CLEAN" {
  if (draft) return "DRAFT";
  const { statusesHaveNoSource, botsNeedExtraApproval } = settingsOf(repo);
  const required = inForce(repo, base)
    .flatMap(({ rules = [] }) => rules)
    .flatMap(({ parameters }) => (parameters?.required_status_checks ?? []) as RequiredCheck[]);
  const passes = ({ context, integration_id }: RequiredCheck) => {
    const result = decidingResult(repo, head, context);
    if (!result || ["pending", "failure"].includes(result.state)) return false;
    if (integration_id === undefined) return true;
    const source = [ACTIONS_APP, repo.world.app].find((app) => botLogin(app) === result.by);
    return source?.id === integration_id && !(result.kind === "status" && statusesHaveNoSource);
  };
  return required.every(passes) && !(botsNeedExtraApproval && author.login.endsWith("[bot]")) ? "CLEAN" : "BLOCKED";
}

/** GraphQL's `reviewDecision`, where no rule requires a review. */
export function reviewDecision({ reviews }: PullState): "CHANGES_REQUESTED" | null {
  const latest = new Map(reviews.filter(({ state }) => state !== "COMMENTED").map((it) => [it.author, it.state]));
  return [...latest.values()].includes("CHANGES_REQUESTED") ? "CHANGES_REQUESTED" : null;
}
