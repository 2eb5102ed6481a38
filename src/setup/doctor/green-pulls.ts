// Whether GitHub lets a pull request merge once the check is green. No setting shows that, so doctor looks at open ones.

import * as z from "zod";
import { isBot } from "../../config/accounts.ts";
import { CHECK_NAME } from "../../gate/verdict.ts";
import { checkedCommitSchema, checkFields, postedCheck } from "../../github/check.ts";
import type { Repo } from "../../github/repo.ts";
import { ACTOR, actor } from "../../github/schemas.ts";
import { ACTIONS_BOT } from "../../label-flow/handover/push-rules.ts";
import { ACTIONS_APP_ID, type CheckSource } from "../install-mode.ts";
import { Unreadable } from "../settings.ts";
import { type Diagnosis, ok, unreadable, wrong } from "./diagnosis.ts";
import type { GreenPull, SetupFacts } from "./facts.ts";

const ID = "mergeable";
const MERGEABLE = ["CLEAN", "UNSTABLE", "HAS_HOOKS"];

const pullSchema = z.object({
  number: z.number(),
  author: actor,
  mergeStateStatus: z.string(),
  reviewDecision: z.string().nullable(),
  commits: z.object({ nodes: z.array(z.object({ commit: checkedCommitSchema })) }),
});

/** Of the 20 pull requests that were updated last. GitHub works out each one's state on request, which is slow. */
export async function readGreenPulls(repo: Repo, base: string, check: CheckSource): Promise<GreenPull[]> {
  const fields = checkFields({ kind: check === "token" ? "status" : "check_run" });
  const query = `query GreenPulls($owner: String!, $name: String!, $base: String!) { repository(owner: $owner, name: $name) {
    pullRequests(first: 20, states: OPEN, baseRefName: $base, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes {
      number author ${ACTOR} mergeStateStatus reviewDecision commits(last: 1) { nodes { commit { ${fields} } } } } } } }`;
  const schema = z.object({ repository: z.object({ pullRequests: z.object({ nodes: z.array(pullSchema) }) }) });
  const { nodes } = (await repo.graphql(query, { base }, schema)).repository.pullRequests;
  const isGreen = ({ commit }: { commit: z.output<typeof checkedCommitSchema> }): boolean => {
    const apps = commit.checkSuites?.nodes.map(({ app }) => `${app?.slug}[bot]`) ?? [ACTIONS_BOT.name];
    const checks = apps.map((login) => postedCheck(commit, login));
    return checks.length > 0 && checks.every((posted) => posted?.state === "success" && posted.digest !== "foreign");
  };
  return nodes
    .filter(({ commits, reviewDecision }) => commits.nodes.some(isGreen) && reviewDecision !== "CHANGES_REQUESTED")
    .map(({ number, author, mergeStateStatus }) => ({
      number,
      byBot: isBot(author ?? ""),
      mergeState: mergeStateStatus,
    }));
}

/** Says nothing while there is no green pull request to learn from. */
export function diagnoseGreenPulls({
  greenPulls,
  mode,
  appId,
  branch: { rulesets, classic },
}: SetupFacts): Diagnosis[] {
  if (rulesets instanceof Unreadable) return [];
  const pins = [...rulesets.pins, ...classic.pins].filter((pin) => pin !== null);
  // A missing or wrong pin has a finding of its own.
  if (pins.length === 0 || pins.some((pin) => pin !== (mode.check === "token" ? ACTIONS_APP_ID : appId))) return [];
  if (greenPulls instanceof Unreadable) return [unreadable(ID, "whether green pull requests can merge", greenPulls)];
  const mergeable = greenPulls.find(({ mergeState }) => MERGEABLE.includes(mergeState));
  const blocked = greenPulls.filter(({ mergeState }) => mergeState === "BLOCKED");
  const report = ({ number }: GreenPull, cause: string, fix: string): Diagnosis[] => {
    const symptom = `GitHub blocks #${number}, although ${CHECK_NAME} is green.`;
    return rulesets.asksForMore || classic.asksForMore
      ? [ok(ID, `Warning: ${symptom} Unless its merge box names another of your rules, ${cause} ${fix}`)]
      : [wrong(ID, `${symptom} No other rule explains that, so ${cause}`, fix)];
  };

  const byPerson = blocked.find(({ byBot }) => !byBot);
  if (byPerson && !mergeable) {
    return mode.check === "token"
      ? report(
          byPerson,
          "GitHub does not take the status of GITHUB_TOKEN for that of the pinned source.",
          "Set the check's source to any source for now, and move to `swarmgate init --check app --force`.",
        )
      : report(
          byPerson,
          "GitHub does not take this check run for that of the pinned App.",
          "In the rule that requires the check, choose your App as its source again.",
        );
  }
  const byBot = blocked.find((pull) => pull.byBot);
  if (byBot) {
    return report(
      byBot,
      "GitHub probably wants an extra approval for a bot's changes.",
      "Get one more approval, or turn off `require_extra_approval_for_unattributed_changes` in the ruleset's pull request rule.",
    );
  }
  return mergeable ? [ok(ID, `GitHub accepts the green check: #${mergeable.number} can merge.`)] : [];
}
