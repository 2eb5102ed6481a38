import { CHECK_NAME } from "../../gate/verdict.ts";
import { filesAt } from "../../github/files.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError } from "../../github/retry.ts";
import { InputError } from "../../text/input-error.ts";
import { ACTIONS_APP_ID, APP_ID_VARIABLE, type InstallMode, WORKFLOW_FOLDER } from "../install-mode.ts";
import { installedIn, installModeOf, workflowOf } from "../installed.ts";
import type { Label } from "../labels.ts";
import type { Variables } from "../origin.ts";
import { createRuleset, hasOurRuleset, RULESET_NAME, readBranch } from "../protection.ts";
import {
  firstValidAppId,
  isBeyondPlan,
  orUnreadable,
  type RepoInfo,
  readAppIdVariable,
  readEnvironment,
  scopesToSearch,
  Unreadable,
} from "../settings.ts";

export async function createLabel({ octokit, params }: Repo, label: Label): Promise<void> {
  await octokit.rest.issues.createLabel({ ...params, ...label });
}

/**
 * Whether the check is required already, and pinned to whoever posts it in this install mode: Actions or an App.
 * Rules that the token cannot read count as absent.
 */
export async function isRequired(repo: Repo, { defaultBranch }: RepoInfo, { check }: InstallMode): Promise<boolean> {
  const branch = await readBranch(repo, defaultBranch).catch((error: unknown) => {
    if (error instanceof GitHubError) return undefined;
    throw error;
  });
  if (branch === undefined) return false;
  const pins = [branch.rulesets, branch.classic].flatMap((requirements) =>
    requirements instanceof Unreadable ? [] : requirements.pins,
  );
  return pins.some((id) => id !== null && (id === ACTIONS_APP_ID) === (check === "token"));
}

/**
 * Creates the ruleset that requires the check.
 * @throws InputError if it would block every merge, or if another ruleset has its name.
 */
export async function requireCheck(
  repo: Repo,
  info: RepoInfo,
  { mode, adminBypass, env }: { mode: InstallMode; adminBypass: boolean; env: Variables },
): Promise<"created" | "unchanged"> {
  const { tip, rulesets } = await readBranch(repo, info.defaultBranch);
  // This comes first, so that nobody merges workflows for a ruleset that they cannot have.
  if (isBeyondPlan(rulesets)) throw rulesets.error;
  const merged = installedIn(await filesAt(repo, tip)([WORKFLOW_FOLDER]));
  const mergedCheck = workflowOf(merged, "gate") ? installModeOf(merged).check : "server";
  if (mergedCheck !== mode.check) {
    throw new InputError(
      `Merge these workflows into ${info.defaultBranch} first, then run this again. Until then ${CHECK_NAME} is not posted as they say, and requiring it could block every merge.`,
    );
  }

  const appId = mode.check === "token" ? ACTIONS_APP_ID : await readOwnAppId(repo, info, env);
  if (!(rulesets instanceof Unreadable) && rulesets.pullRequest && rulesets.pins.includes(appId)) return "unchanged";
  if (await hasOurRuleset(repo)) {
    throw new InputError(
      `One named ${RULESET_NAME} exists, but is not active or has other rules. Edit or delete it in Settings > Rules > Rulesets.`,
    );
  }
  await createRuleset(repo, appId, adminBypass);
  return "created";
}

async function readOwnAppId(repo: Repo, info: RepoInfo, env: Variables): Promise<number> {
  const variable = await readAppIdVariable(repo, scopesToSearch(info, await orUnreadable(readEnvironment(repo))));
  const id = firstValidAppId(variable, env.APP_ID);
  if (id !== undefined) return id;
  throw new InputError(
    `The check must be pinned to your App, and no variable ${APP_ID_VARIABLE} gives its ID. Run this again with APP_ID set.`,
  );
}
