import type { Config } from "../../config/schema.ts";
import {
  bindingRulesetName,
  branchesStartingWith,
  readBranchRules,
  readPushSettings,
} from "../../github/branch-rules.ts";
import { filesAt } from "../../github/files.ts";
import { isBaseBranch } from "../../github/pull-writes.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError } from "../../github/retry.ts";
import type { Thread } from "../../github/thread.ts";
import type { RunRequest } from "../rules/run-request.ts";
import { fixBranch } from "./push.ts";
import { asksForSignOff, likelyMessages, type PlannedPush, violation } from "./push-rules.ts";

const RUN_WORKFLOW = ".github/workflows/swarm-run.yml";
/** An input that makes the Action sign in as somebody other than `GITHUB_TOKEN`. */
const OTHER_CREDENTIALS = /^[^#\n]*(?<![\w-])(?:private-key|token)["']?\s*:/m;
const AGAIN = "Then set the label again.";

type Request = Pick<RunRequest, "kind" | "number" | "branch" | "baseBranch" | "base">;

/**
 * Why GitHub would refuse the run's commits, and what to change. It is asked before anything is spent. Where the push
 * may well succeed, or a lookup fails, the run goes ahead: its work is kept even if publishing fails.
 */
export async function unpublishableReason(
  repo: Repo,
  request: Request,
  thread: Thread,
  config: Config,
): Promise<string | undefined> {
  return findObstacle(repo, request, thread, config).catch((error: unknown) => {
    if (error instanceof GitHubError) return undefined;
    throw error;
  });
}

async function findObstacle(repo: Repo, request: Request, thread: Thread, config: Config): Promise<string | undefined> {
  const isFix = request.kind === "fix";
  const goesToPull = isFix && !(await isBaseBranch(repo, request.branch));
  const branch = isFix && !goesToPull ? fixBranch(request.number) : request.branch;
  const [settings, rules, taken] = await Promise.all([
    readPushSettings(repo),
    readBranchRules(repo, branch),
    goesToPull ? ([] as string[]) : branchesStartingWith(repo, "swarm"),
  ]);
  if (settings.archived) return `the repository is archived, so nothing can be pushed. Unarchive it. ${AGAIN}`;
  const clash = taken.find((name) => branch.startsWith(`${name}/`) || name.startsWith(`${branch}/`));
  if (clash)
    return `git cannot have the branch \`${branch}\` beside \`${clash}\`. Rename or delete \`${clash}\`. ${AGAIN}`;

  const push: PlannedPush = {
    branch,
    creates: !goesToPull && !(request.kind === "continue" && taken.includes(branch)),
    merges: isFix && request.baseBranch !== undefined && request.baseBranch.tip !== request.base,
    messages: likelyMessages(thread.title, config.run.sign_off || settings.signOff || rules.some(asksForSignOff)),
  };
  const broken = rules.filter((rule) => violation(rule, push));
  // GitHub does not show this job who else may bypass a rule, so an App that publishes gets its try.
  if (broken.length === 0 || !(await publishesWithWorkflowToken(repo, thread))) return undefined;
  const reasons = [];
  for (const id of new Set(broken.map(({ ruleset_id }) => ruleset_id))) {
    const group = broken.filter(({ ruleset_id }) => ruleset_id === id);
    const name = id === undefined ? undefined : await bindingRulesetName(repo, id);
    if (id !== undefined && name === undefined) continue;
    const source = name === undefined ? "branch protection" : `the ruleset \`${name}\``;
    const exempt =
      name === undefined
        ? "lift that protection"
        : `exclude \`${goesToPull ? branch : "swarm/**/*"}\` from that ruleset`;
    const onlyLinear = group.every(({ type }) => type === "required_linear_history");
    const alternative = onlyLinear
      ? "Rebase the pull request first"
      : goesToPull
        ? "Open the pull request from a branch without that rule"
        : "Publish as an App that may bypass it";
    const what = group.map((rule) => violation(rule, push)).join(", and ");
    reasons.push(`on \`${branch}\`, ${source} ${what}. ${alternative}, or have an admin ${exempt}.`);
  }
  return reasons.length > 0 ? `GitHub would refuse the work: ${reasons.join(" Also, ")} ${AGAIN}` : undefined;
}

async function publishesWithWorkflowToken(repo: Repo, { defaultBranch }: Thread): Promise<boolean> {
  const workflow = (await filesAt(repo, defaultBranch.tip)([RUN_WORKFLOW])).get(RUN_WORKFLOW);
  return typeof workflow === "string" && !OTHER_CREDENTIALS.test(workflow);
}
