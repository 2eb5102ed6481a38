import type { RunnerName } from "../../config/schema.ts";
import { RUNNERS, secretsFor } from "../../run/agents/runners/index.ts";
import { runnerNameFor } from "../../run/agents/runners/profile-settings.ts";
import { APP_ID_VARIABLE, APP_KEY_SECRET, ENVIRONMENT, holdsAppKey } from "../install-mode.ts";
import { signsInAsApp, swarmStep, workflowOf } from "../installed.ts";
import { firstValidAppId, isBeyondPlan, type MaybeUnreadable, type Scope, Unreadable } from "../settings.ts";
import { type Diagnosis, ok, unknown, unreadable, wrong } from "./diagnosis.ts";
import type { SetupFacts } from "./facts.ts";

const READABLE_BY_ANY_BRANCH: readonly Scope[] = ["repository", "organisation"];

function hasSecret(
  { secrets }: SetupFacts,
  scopes: readonly (keyof SetupFacts["secrets"])[],
  names: readonly string[],
): MaybeUnreadable<boolean> {
  const lists = scopes.map((scope) => secrets[scope]);
  if (lists.some((list) => !(list instanceof Unreadable) && names.some((name) => list.includes(name)))) return true;
  return lists.find((list) => list instanceof Unreadable) ?? false;
}

export function diagnoseModelKeys(facts: SetupFacts): Diagnosis[] {
  const { config, profiles, installed } = facts;
  const workflow = workflowOf(installed, "run");
  if (!workflow || !config.ok) return [];
  const job = workflow.jobs.run;
  const env = { ...workflow.env, ...job?.env, ...swarmStep(job)?.env };
  const needs = profiles
    .map((profile) => [runnerNameFor(profile, config.value.run), secretsFor(profile, config.value.run)] as const)
    .filter(([, secrets]) => secrets.length > 0);

  const id = "model-key";
  const byHand = "Check it by hand, or label a small issue.";
  const diagnoseRunner = (runner: RunnerName, variables: readonly string[]): Diagnosis => {
    const cloud = RUNNERS[runner].credentials.cloudSwitches.find((name) => name in env);
    if (cloud) return unknown(id, `${runner} signs in to a cloud (${cloud}), which doctor cannot try.`, byHand);
    // A secret counts only if the workflow hands it to the agents.
    const names = variables.flatMap((name) => /secrets\.(\w+)/.exec(String(env[name]))?.[1]?.toUpperCase() ?? []);
    if (names.length === 0) {
      const fix = `Add ${variables[0]} to the \`env\` of its step in ${workflow.path}.`;
      return wrong(id, `The job \`run\` passes no secret to ${runner}.`, fix);
    }
    if (hasSecret(facts, READABLE_BY_ANY_BRANCH, names) === true) {
      return ok(id, `A key for ${runner} is stored, where a workflow on any branch can read it.`);
    }
    const isStored = hasSecret(facts, ["agents", ...READABLE_BY_ANY_BRANCH], names);
    if (isStored === true) return ok(id, `A key for ${runner} is stored in the environment ${job?.environment}.`);
    if (isStored instanceof Unreadable) return unreadable(id, `whether a key for ${runner} is stored`, isStored);
    // A plan that has no rulesets has no environment secrets either.
    const fix =
      job?.environment && !isBeyondPlan(facts.branch.rulesets)
        ? `Create the environment ${job.environment} in Settings > Environments, if it is not there. Then run \`gh secret set ${names[0]} --env ${job.environment}\`.`
        : `Run \`gh secret set ${names[0]}\`.`;
    return wrong(id, `The runner ${runner} needs the secret ${names.join(" or ")}.`, fix);
  };
  const distinct = new Map(needs.map((need) => [need.join(), need]));
  return [...distinct.values()].map(([runner, secrets]) => diagnoseRunner(runner, secrets));
}

export function diagnoseAppKey(facts: SetupFacts): Diagnosis[] {
  return holdsAppKey(facts.mode) ? [diagnoseEnvironment(facts), diagnoseKeySecret(facts), diagnoseAppId(facts)] : [];
}

function diagnoseEnvironment({ environment, defaultBranch, installed, branch }: SetupFacts): Diagnosis {
  const id = "environment";
  const outside = installed.workflows.find(({ jobs }) =>
    Object.values(jobs).some((job) => signsInAsApp(job) && job.environment?.toLowerCase() !== ENVIRONMENT),
  );
  if (outside) {
    const message = `A job in ${outside.path} uses the App's key outside the environment ${ENVIRONMENT}.`;
    return wrong(id, message, `Give it \`environment: { name: ${ENVIRONMENT}, deployment: false }\`.`);
  }
  if (isBeyondPlan(branch.rulesets)) {
    const message =
      "The owner's GitHub plan has no environments for private repositories, so none can guard the App's key.";
    return wrong(id, message, branch.rulesets.refusal.fix);
  }
  if (environment instanceof Unreadable) return unreadable(id, `the environment ${ENVIRONMENT}`, environment);
  const fix = `In Settings > Environments > ${ENVIRONMENT}, allow only the branch ${defaultBranch}.`;
  if (environment === null) return wrong(id, `There is no environment ${ENVIRONMENT}.`, `Create it. ${fix}`);
  const { branches } = environment;
  if (branches === null) return wrong(id, "A workflow on any branch can read the App's key.", fix);
  if (branches === "protected") {
    return wrong(
      id,
      "Every protected branch can read the App's key, and with no branch protection, every branch.",
      fix,
    );
  }
  const others = branches.filter((name) => name !== defaultBranch);
  if (others.length > 0) return wrong(id, `Workflows on ${others.join(", ")} can read the App's key.`, fix);
  if (branches.length === 0) return wrong(id, `${defaultBranch} may not use the environment ${ENVIRONMENT}.`, fix);
  return ok(id, `The environment ${ENVIRONMENT} is limited to ${defaultBranch}.`);
}

function diagnoseKeySecret(facts: SetupFacts): Diagnosis {
  const id = "app-key";
  const store = `gh secret set ${APP_KEY_SECRET} --env ${ENVIRONMENT} < KEY.pem`;
  const exposed = hasSecret(facts, READABLE_BY_ANY_BRANCH, [APP_KEY_SECRET]);
  const inEnvironment = hasSecret(facts, ["environment"], [APP_KEY_SECRET]);
  if (exposed === true) {
    const message = `${APP_KEY_SECRET} is a repository or organisation secret, which any writer's workflow can read.`;
    return wrong(id, message, `Delete it there, make a new key, and run \`${store}\`.`);
  }
  if (inEnvironment === false)
    return wrong(id, `The environment has no secret ${APP_KEY_SECRET}.`, `Run \`${store}\`.`);
  const unreadableScope = [inEnvironment, exposed].find((it) => it instanceof Unreadable);
  if (unreadableScope) return unreadable(id, `where ${APP_KEY_SECRET} is stored`, unreadableScope);
  return ok(id, `${APP_KEY_SECRET} is stored in the environment alone.`);
}

function diagnoseAppId({ appIdVariable }: SetupFacts): Diagnosis {
  const id = "app-id";
  if (appIdVariable instanceof Unreadable) return unreadable(id, `the variable ${APP_ID_VARIABLE}`, appIdVariable);
  if (firstValidAppId(appIdVariable) !== undefined) return ok(id, `${APP_ID_VARIABLE} is ${appIdVariable}.`);
  const message = `The variable ${APP_ID_VARIABLE} is ${appIdVariable === null ? "not set" : "not a number"}.`;
  return wrong(id, message, `Run \`gh variable set ${APP_ID_VARIABLE} --env ${ENVIRONMENT}\` with the App ID.`);
}
