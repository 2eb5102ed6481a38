import * as z from "zod";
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
  appIdOf,
  orUnreadable,
  type RepoInfo,
  readAppIdVariable,
  readEnvironment,
  scopesOf,
  Unreadable,
} from "../settings.ts";

export async function createLabel(repo: Repo, label: Label): Promise<void> {
  await repo.rest("POST /repos/{owner}/{repo}/labels", { ...label }, z.unknown());
}

/** Whether the check is already required, and pinned to this form's kind of poster. What cannot be seen is not. */
export async function isRequired(
  repo: Repo,
  { defaultBranch }: RepoInfo,
  { check: poster }: InstallMode,
): Promise<boolean> {
  const branch = await readBranch(repo, defaultBranch).catch((error: unknown) => {
    if (error instanceof GitHubError) return undefined;
    throw error;
  });
  if (branch === undefined) return false;
  const pins = [branch.rulesets, branch.classic].flatMap((demands) =>
    demands instanceof Unreadable ? [] : demands.pins,
  );
  return pins.some((id) => id !== null && (id === ACTIONS_APP_ID) === (poster === "token"));
}

/** @throws InputError where a ruleset would block every merge, or would have to replace one. */
export async function requireCheck(
  repo: Repo,
  about: RepoInfo,
  { form, adminBypass, env }: { form: InstallMode; adminBypass: boolean; env: Variables },
): Promise<"created" | "unchanged"> {
  const { tip, rulesets } = await readBranch(repo, about.defaultBranch);
  const merged = installedIn(await filesAt(repo, tip)([WORKFLOW_FOLDER]));
  const poster = workflowOf(merged, "gate") ? installModeOf(merged).check : "server";
  if (poster !== form.check) {
    throw new InputError(
      `Merge these workflows into ${about.defaultBranch} first, then run this again. Until then ${CHECK_NAME} is not posted as they say, and requiring it could block every merge.`,
    );
  }

  const appId = form.check === "token" ? ACTIONS_APP_ID : await ownAppId(repo, about, env);
  if (!(rulesets instanceof Unreadable) && rulesets.pullRequest && rulesets.pins.includes(appId)) return "unchanged";
  if (await hasOurRuleset(repo)) {
    throw new InputError(
      `One named ${RULESET_NAME} exists, but is not active or has other rules. Edit or delete it in Settings > Rules > Rulesets.`,
    );
  }
  await createRuleset(repo, appId, adminBypass);
  return "created";
}

async function ownAppId(repo: Repo, about: RepoInfo, env: Variables): Promise<number> {
  const variable = await readAppIdVariable(repo, scopesOf(about, await orUnreadable(readEnvironment(repo))));
  const id = appIdOf(variable, env.APP_ID);
  if (id !== undefined) return id;
  throw new InputError(
    `The check must be pinned to your App, and no variable ${APP_ID_VARIABLE} gives its ID. Run this again with APP_ID set.`,
  );
}
