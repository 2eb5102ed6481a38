import * as z from "zod";
import { CHECK_NAME } from "../gate/verdict.ts";
import type { Repo } from "../github/repo.ts";
import type { MaybeUnreadable } from "./settings.ts";
import { orUnreadable } from "./settings.ts";

export const RULESET_NAME = "Swarmgate";
const ADMIN_ROLE_ID = 5;

/** What one kind of rule demands of a branch. */
interface Demands {
  /** For each rule that requires our check, the App that it is pinned to, or null. */
  readonly pins: readonly (number | null)[];
  readonly pullRequest: MaybeUnreadable<boolean>;
}

export interface Branch {
  readonly tip: string;
  readonly rulesets: MaybeUnreadable<Demands>;
  readonly classic: Demands;
}

const rulesSchema = z.array(
  z.object({
    type: z.string(),
    parameters: z
      .object({
        required_status_checks: z
          .array(z.object({ context: z.string(), integration_id: z.number().nullish() }))
          .optional(),
      })
      .optional(),
  }),
);

const branchSchema = z.object({
  commit: z.object({ sha: z.string() }),
  protection: z.object({
    enabled: z.boolean().optional(),
    required_status_checks: z
      .object({
        enforcement_level: z.string().optional(),
        checks: z.array(z.object({ context: z.string(), app_id: z.number().nullable() })),
      })
      .optional(),
  }),
});

export async function readBranch(repo: Repo, branch: string): Promise<Branch> {
  // Anyone who can read the branch sees its classic required checks. The rest of that protection takes an admin.
  const [{ commit, protection }, rulesets] = await Promise.all([
    repo.rest("GET /repos/{owner}/{repo}/branches/{branch}", { branch }, branchSchema),
    orUnreadable(readRules(repo, branch)),
  ]);
  const required = protection.required_status_checks;
  const checks = required?.enforcement_level === "off" ? [] : (required?.checks ?? []);
  const reviews = z
    .object({ required_pull_request_reviews: z.object({}).optional() })
    .transform((it) => it.required_pull_request_reviews !== undefined);
  const classic = {
    // -1 stands for any App.
    pins: checks.filter(({ context }) => context === CHECK_NAME).map(({ app_id }) => (app_id === -1 ? null : app_id)),
    pullRequest:
      protection.enabled !== false &&
      (await orUnreadable(repo.rest("GET /repos/{owner}/{repo}/branches/{branch}/protection", { branch }, reviews))),
  };
  return { tip: commit.sha, rulesets, classic };
}

/** GitHub lists only the rules in force, so a disabled or evaluating ruleset does not show. */
async function readRules(repo: Repo, branch: string): Promise<Demands> {
  const rules = await repo.all("GET /repos/{owner}/{repo}/rules/branches/{branch}", { branch }, rulesSchema);
  const checks = rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? []);
  return {
    pins: checks.filter(({ context }) => context === CHECK_NAME).map(({ integration_id }) => integration_id ?? null),
    pullRequest: rules.some(({ type }) => type === "pull_request"),
  };
}

export async function hasOurRuleset(repo: Repo): Promise<boolean> {
  const rulesets = await repo.all("GET /repos/{owner}/{repo}/rulesets", {}, z.array(z.object({ name: z.string() })));
  return rulesets.some(({ name }) => name.toLowerCase() === RULESET_NAME.toLowerCase());
}

export async function createRuleset(repo: Repo, appId: number, adminBypass: boolean): Promise<void> {
  // The gate counts approvals and knows when they lapse, so GitHub's own review rules stay off.
  const pullRequest = {
    required_approving_review_count: 0,
    dismiss_stale_reviews_on_push: false,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_review_thread_resolution: false,
  };
  const check = {
    required_status_checks: [{ context: CHECK_NAME, integration_id: appId }],
    strict_required_status_checks_policy: false,
  };
  const admins = { actor_type: "RepositoryRole", actor_id: ADMIN_ROLE_ID, bypass_mode: "pull_request" };
  const ruleset = {
    name: RULESET_NAME,
    target: "branch",
    enforcement: "active",
    conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
    bypass_actors: adminBypass ? [admins] : [],
    rules: [
      { type: "pull_request", parameters: pullRequest },
      { type: "required_status_checks", parameters: check },
    ],
  };
  await repo.rest("POST /repos/{owner}/{repo}/rulesets", ruleset, z.unknown());
}
