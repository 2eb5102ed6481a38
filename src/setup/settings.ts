import * as z from "zod";
import { type Refusal, refusalOf } from "../github/refusals.ts";
import { readAllPages, readReply } from "../github/replies.ts";
import type { Repo } from "../github/repo.ts";
import { GitHubError, nullOnStatus } from "../github/retry.ts";
import { APP_ID_VARIABLE, ENVIRONMENT } from "./install-mode.ts";

const namesSchema = z.array(z.object({ name: z.string() })).transform((items) => items.map(({ name }) => name));
const secretNamesSchema = z.object({ secrets: namesSchema }).transform(({ secrets }) => secrets);

export interface RepoInfo {
  readonly defaultBranch: string;
  readonly inOrganisation: boolean;
  readonly archived: boolean;
}

/** A setting that GitHub refuses to show. */
export class Unreadable {
  readonly error: GitHubError;
  /** Undefined if the token just lacks a permission. */
  readonly refusal: Refusal | undefined;

  constructor(error: GitHubError) {
    this.error = error;
    this.refusal = refusalOf(error);
  }
}

/** Whether the setting does not exist on the owner's GitHub plan. No token could see or change it then. */
export function isBeyondPlan(setting: unknown): setting is Unreadable & { readonly refusal: Refusal } {
  return setting instanceof Unreadable && setting.refusal?.kind === "plan";
}

export type MaybeUnreadable<T> = T | Unreadable;

/** Turns a 403 or 404 into `Unreadable`. Other failures are thrown. */
export async function orUnreadable<T>(request: Promise<T>): Promise<MaybeUnreadable<T>> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof GitHubError && [403, 404].includes(error.status ?? 0)) return new Unreadable(error);
    throw error;
  }
}

export async function readRepoInfo({ octokit, params }: Repo): Promise<RepoInfo> {
  const schema = z.object({ default_branch: z.string(), archived: z.boolean(), owner: z.object({ type: z.string() }) });
  const { default_branch, archived, owner } = await readReply(octokit.rest.repos.get, params, schema);
  return { defaultBranch: default_branch, inOrganisation: owner.type === "Organization", archived };
}

export function readLabels({ octokit, params }: Repo): Promise<string[]> {
  return readAllPages(octokit, octokit.rest.issues.listLabelsForRepo, params, namesSchema);
}

/** Swarmgate's Actions environment, or null if it does not exist. `branches` is null if any branch may use it. */
export type Environment = { readonly branches: "protected" | readonly string[] | null } | null;

export async function readEnvironment({ octokit, params }: Repo): Promise<Environment> {
  const schema = z.object({ deployment_branch_policy: z.object({ protected_branches: z.boolean() }).nullish() });
  const inEnvironment = { ...params, environment_name: ENVIRONMENT };
  const environment = await nullOnStatus([404], readReply(octokit.rest.repos.getEnvironment, inEnvironment, schema));
  if (!environment) return null;
  const policy = environment.deployment_branch_policy;
  if (!policy) return { branches: null };
  if (policy.protected_branches) return { branches: "protected" };
  const policies = z
    .object({ branch_policies: z.array(z.object({ name: z.string(), type: z.string().default("branch") })) })
    .transform((it) => it.branch_policies.map(({ name, type }) => (type === "branch" ? name : `the tag ${name}`)));
  return {
    branches: await readAllPages(octokit, octokit.rest.repos.listDeploymentBranchPolicies, inEnvironment, policies),
  };
}

/** Where an Actions secret or variable is stored. */
export type Scope = "environment" | "repository" | "organisation";

export function readSecretNames(repo: Repo, scope: Scope): Promise<MaybeUnreadable<string[]>> {
  if (scope === "environment") return readEnvironmentSecretNames(repo, ENVIRONMENT);
  const { octokit, params } = repo;
  const { listRepoSecrets, listRepoOrganizationSecrets } = octokit.rest.actions;
  const list = scope === "repository" ? listRepoSecrets : listRepoOrganizationSecrets;
  return orUnreadable(readAllPages(octokit, list, params, secretNamesSchema));
}

/** The names of the secrets in this environment. An environment that does not exist has none. */
export async function readSecretNamesIn(repo: Repo, environment_name: string): Promise<MaybeUnreadable<string[]>> {
  const request = readReply(repo.octokit.rest.repos.getEnvironment, { ...repo.params, environment_name }, z.object({}));
  const environment = await orUnreadable(nullOnStatus([404], request));
  return environment === null ? [] : readEnvironmentSecretNames(repo, environment_name);
}

function readEnvironmentSecretNames(
  { octokit, params }: Repo,
  environment_name: string,
): Promise<MaybeUnreadable<string[]>> {
  return orUnreadable(
    readAllPages(
      octokit,
      octokit.rest.actions.listEnvironmentSecrets,
      { ...params, environment_name },
      secretNamesSchema,
    ),
  );
}

function readVariables({ octokit, params }: Repo, scope: Scope): Promise<{ name: string; value: string }[]> {
  const schema = z
    .object({ variables: z.array(z.object({ name: z.string(), value: z.string() })) })
    .transform(({ variables }) => variables);
  const { listEnvironmentVariables, listRepoVariables, listRepoOrganizationVariables } = octokit.rest.actions;
  if (scope === "environment") {
    return readAllPages(octokit, listEnvironmentVariables, { ...params, environment_name: ENVIRONMENT }, schema);
  }
  return readAllPages(
    octokit,
    scope === "repository" ? listRepoVariables : listRepoOrganizationVariables,
    params,
    schema,
  );
}

/** The App ID variable as a workflow job in the environment sees it: from the narrowest scope that has it. */
export async function readAppIdVariable(repo: Repo, scopes: readonly Scope[]): Promise<MaybeUnreadable<string | null>> {
  for (const scope of scopes) {
    const variables = await orUnreadable(readVariables(repo, scope));
    if (variables instanceof Unreadable) return variables;
    const variable = variables.find(({ name }) => name === APP_ID_VARIABLE);
    if (variable) return variable.value;
  }
  return null;
}

/** The scopes that exist for this repository, narrowest first. */
export function scopesToSearch({ inOrganisation }: RepoInfo, environment: MaybeUnreadable<Environment>): Scope[] {
  const scopes: Scope[] = environment === null ? ["repository"] : ["environment", "repository"];
  return inOrganisation ? [...scopes, "organisation"] : scopes;
}

/** The first of these values that is a valid App ID. */
export function firstValidAppId(...values: MaybeUnreadable<string | null | undefined>[]): number | undefined {
  const id = values.find((value) => typeof value === "string" && /^[1-9]\d*$/.test(value.trim()));
  return id === undefined ? undefined : Number(id);
}

export function readActionsPolicy({ octokit, params }: Repo): Promise<{ enabled: boolean; allowed_actions?: string }> {
  const schema = z.object({ enabled: z.boolean(), allowed_actions: z.string().optional() });
  return readReply(octokit.rest.actions.getGithubActionsPermissionsRepository, params, schema);
}

/** Whether Actions may open pull requests. GitHub has one setting for opening and approving them. */
export async function readMayOpenPulls({ octokit, params }: Repo): Promise<boolean> {
  const schema = z.object({ can_approve_pull_request_reviews: z.boolean() });
  const permissions = await readReply(
    octokit.rest.actions.getGithubActionsDefaultWorkflowPermissionsRepository,
    params,
    schema,
  );
  return permissions.can_approve_pull_request_reviews;
}

/** The paths of the workflows that are switched off. */
export function readDisabledWorkflows({ octokit, params }: Repo): Promise<string[]> {
  const schema = z
    .object({ workflows: z.array(z.object({ path: z.string(), state: z.string() })) })
    .transform(({ workflows }) => workflows.filter(({ state }) => state !== "active").map(({ path }) => path));
  return readAllPages(octokit, octokit.rest.actions.listRepoWorkflows, params, schema);
}
