import { CHECK_NAME } from "../../gate/verdict.ts";
import { ACTIONS_APP_ID } from "../install-mode.ts";
import { isBeyondPlan, Unreadable } from "../settings.ts";
import { type Diagnosis, ok, unknown, unreadable, wrong } from "./diagnosis.ts";
import type { SetupFacts } from "./facts.ts";

const CREATE_RULESET_HINT =
  "Run `swarmgate init --ruleset admin-bypass`, or edit or activate yours in Settings > Rules > Rulesets.";

const appName = (id: number): string => (id === ACTIONS_APP_ID ? "GitHub Actions" : `the App ${id}`);

export function diagnoseBranchRules(facts: SetupFacts): Diagnosis[] {
  const { defaultBranch, branch } = facts;
  const { rulesets, classic } = branch;
  const pins = [...classic.pins, ...(rulesets instanceof Unreadable ? [] : rulesets.pins)];
  if (pins.length > 0) {
    const by = classic.pins.length === pins.length ? "branch protection" : "a ruleset";
    const required = ok("required", `${CHECK_NAME} is required on ${defaultBranch}, by ${by}.`);
    return [required, diagnosePins(facts, pins), diagnosePullRequestRule(facts)];
  }
  if (isBeyondPlan(rulesets)) {
    const message = `Nothing can require ${CHECK_NAME}, because the owner's GitHub plan has no rulesets or branch protection for private repositories. The check is posted, but blocks nothing.`;
    return [wrong("required", message, rulesets.refusal.fix)];
  }
  const required =
    rulesets instanceof Unreadable
      ? unreadable("required", `whether a ruleset requires ${CHECK_NAME}`, rulesets)
      : wrong(
          "required",
          `No active rule requires ${CHECK_NAME} on ${defaultBranch}, so it blocks nothing.`,
          CREATE_RULESET_HINT,
        );
  return [required, diagnosePullRequestRule(facts)];
}

/**
 * A rule may pin the check to the one App that is allowed to post it. GitHub enforces every rule, so one correct pin is
 * enough, and one wrong pin blocks every merge.
 */
function diagnosePins({ mode, appId, branch }: SetupFacts, pins: readonly (number | null)[]): Diagnosis {
  const expected = mode.check === "token" ? ACTIONS_APP_ID : appId;
  const fix = `In the rule that requires it, set its source to ${expected === undefined ? "your App" : appName(expected)}.`;
  const apps = pins.filter((pin) => pin !== null);
  const other = apps.find((pin) => (expected === undefined ? pin === ACTIONS_APP_ID : pin !== expected));
  if (other !== undefined) {
    return wrong("pinned", `The check is pinned to ${appName(other)}, which is not what posts it here.`, fix);
  }
  if (apps.length === 0 && !(branch.rulesets instanceof Unreadable)) {
    return wrong("pinned", "The check is pinned to no App, so any writer's status of that name will do.", fix);
  }
  if (branch.rulesets instanceof Unreadable) return unreadable("pinned", "how rulesets pin the check", branch.rulesets);
  if (expected === undefined) {
    const message = `The check is pinned to ${apps.map(appName).join(" and ")}, and nothing shows whether that is yours.`;
    return unknown("pinned", message, "Run this again with APP_ID set.");
  }
  const limit = mode.check === "token" ? " That stops mistakes, but any writer's workflow can post it." : "";
  return ok("pinned", `The check is pinned to ${appName(expected)}.${limit}`);
}

function diagnosePullRequestRule({ defaultBranch, branch: { rulesets, classic } }: SetupFacts): Diagnosis {
  const answers = [rulesets instanceof Unreadable ? rulesets : rulesets.pullRequest, classic.pullRequest];
  if (answers.includes(true)) return ok("pull-request", `Changes to ${defaultBranch} need a pull request.`);
  const unreadableAnswer = answers.find((answer) => answer instanceof Unreadable);
  if (unreadableAnswer) return unreadable("pull-request", "whether a pull request is required", unreadableAnswer);
  return wrong("pull-request", `No active rule requires a pull request on ${defaultBranch}.`, CREATE_RULESET_HINT);
}
