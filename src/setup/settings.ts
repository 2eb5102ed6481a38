import * as z from "zod";
import { nullOnStatus, type Repo } from "../github/repo.ts";
import { GitHubError } from "../github/retry.ts";
import { APP_ID_VARIABLE, ENVIRONMENT } from "./install-mode.ts";

const HERE = "GET /repos/{owner}/{repo}";
const IN_ENVIRONMENT = `/environments/${ENVIRONMENT}`;
const named = z.array(z.object({ name: z.string() })).transform((items) => items.map(({ name }) => name));
const secretNames = z.object({ secrets: named }).transform(({ secrets }) => secrets);

export interface RepoInfo {
  readonly defaultBranch: string;
  readonly inOrganisation: boolean;
}

/** A refusal is an answer about the token. Any other failure is thrown. */
export async function orUnreadable<T>(request: Promise<T>): Promise<MaybeUnreadable<T>> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof GitHubError && [403, 404].includes(error.status ?? 0)) return new Unreadable(error.message);
    throw error;
  }
}

export async function readRepoInfo(repo: Repo): Promise<RepoInfo> {
  const schema = z.object({ default_branch: z.string(), owner: z.object({ type: z.string() }) });
  const { default_branch, owner } = await repo.rest(HERE, {}, schema);
  return { defaultBranch: default_branch, inOrganisation: owner.type === "Organization" };
}

export function readLabels(repo: Repo): Promise<string[]> {
  return repo.all(`${HERE}/labels`, {}, named);
}

/** Null if there is none. Its `branches` are null if any branch may use it. */
export type Environment = { readonly branches: "protected" | readonly string[] | null } | null;

export async function readEnvironment(repo: Repo): Promise<Environment> {
  const schema = z.object({ deployment_branch_policy: z.object({ protected_branches: z.boolean() }).nullish() });
  const environment = await nullOnStatus([404], repo.rest(`${HERE}${IN_ENVIRONMENT}`, {}, schema));
  if (!environment) return null;
  const policy = environment.deployment_branch_policy;
  if (!policy) return { branches: null };
  if (policy.protected_branches) return { branches: "protected" };
  const policies = z
    .object({ branch_policies: z.array(z.object({ name: z.string(), type: z.string().default("branch") })) })
    .transform((it) => it.branch_policies.map(({ name, type }) => (type === "branch" ? name : `the tag ${name}`)));
  return { branches: await repo.all(`${HERE}${IN_ENVIRONMENT}/deployment-branch-policies`, {}, policies) };
}

export type Scope = "environment" | "repository" | "organisation";
const SCOPES = { environment: `${IN_ENVIRONMENT}/`, repository: "/actions/", organisation: "/actions/organization-" };

export function readSecretNames(repo: Repo, scope: Scope): Promise<MaybeUnreadable<string[]>> {
  return orUnreadable(repo.all(`${HERE}${SCOPES[scope]}secrets`, {}, secretNames));
}

/** An environment that does not exist holds none. */
export async function readSecretNamesIn(repo: Repo, environment_name: string): Promise<MaybeUnreadable<string[]>> {
  const route = `${HERE}/environments/{environment_name}`;
  const exists = await orUnreadable(nullOnStatus([404], repo.rest(route, { environment_name }, z.object({}))));
  return exists === null ? [] : orUnreadable(repo.all(`${route}/secrets`, { environment_name }, secretNames));
}

/** The variable as a job in the environment sees it: from the narrowest scope that has it. */
export async function readAppIdVariable(repo: Repo, scopes: readonly Scope[]): Promise<MaybeUnreadable<string | null>> {
  const schema = z
    .object({ variables: z.array(z.object({ name: z.string(), value: z.string() })) })
    .transform(({ variables }) => variables);
  for (const scope of scopes) {
    const variables = await orUnreadable(repo.all(`${HERE}${SCOPES[scope]}variables`, {}, schema));
    if (variables instanceof Unreadable) return variables;
    const variable = variables.find(({ name }) => name === APP_ID_VARIABLE);
    if (variable) return variable.value;
  }
  return null;
}

export function scopesOf({ inOrganisation }: RepoInfo, environment: MaybeUnreadable<Environment>): Scope[] {
  const scopes: Scope[] = environment === null ? ["repository"] : ["environment", "repository"];
  return inOrganisation ? [...scopes, "organisation"] : scopes;
}

/** The first of these that is an App's ID. */
export function appIdOf(...values: MaybeUnreadable<string | null | undefined>[]): number | undefined {
  const id = values.find((value) => typeof value === "string" && /^[1-9]\d*$/.test(value.trim()));
  return id === undefined ? undefined : Number(id);
}

export function readActionsPolicy(repo: Repo): Promise<{ enabled: boolean; allowed_actions?: string }> {
  const schema = z.object({ enabled: z.boolean(), allowed_actions: z.string().optional() });
  return repo.rest(`${HERE}/actions/permissions`, {}, schema);
}

export async function readMayOpenPulls(repo: Repo): Promise<boolean> {
  const schema = z.object({ can_approve_pull_request_reviews: z.boolean() });
  return (await repo.rest(`${HERE}/actions/permissions/workflow`, {}, schema)).can_approve_pull_request_reviews;
}

/** The paths of the workflows that are switched off. */
export function readDisabledWorkflows(repo: Repo): Promise<string[]> {
  const schema = z
    .object({ workflows: z.array(z.object({ path: z.string(), state: z.string() })) })
    .transform(({ workflows }) => workflows.filter(({ state }) => state !== "active").map(({ path }) => path));
  return repo.all(`${HERE}/actions/workflows`, {}, schema);
}

/** A fact that could not be read, with the reason. */
export class Unreadable {
  readonly why: string;

  constructor(why: string) {
    this.why = why;
  }
}

export type MaybeUnreadable<T> = T | Unreadable;
