import * as z from "zod";
import { CHECK_NAME } from "../gate/verdict.ts";
import { readAllPages, readReply } from "../github/replies.ts";
import type { Repo } from "../github/repo.ts";
import { type MaybeUnreadable, orUnreadable } from "./settings.ts";

export const RULESET_NAME = "Swarmgate";
const ADMIN_ROLE_ID = 5;
/** The gate counts approvals and knows when they lapse, so GitHub's own review rules stay off. */
const NO_REVIEW_RULES = {
  required_approving_review_count: 0,
  dismiss_stale_reviews_on_push: false,
  require_code_owner_review: false,
  require_last_push_approval: false,
  required_review_thread_resolution: false,
};

/** What rulesets, or classic branch protection, require before a merge into a branch. */
interface Requirements {
  /** For each rule that requires our check, the ID of the App that must post it, or null if anyone may. */
  readonly pins: readonly (number | null)[];
  /** Whether changes must come through a pull request. */
  readonly pullRequest: MaybeUnreadable<boolean>;
  /** Whether something other than our check may block a pull request, such as another check or a review rule. */
  readonly asksForMore: boolean;
}

export interface Branch {
  readonly tip: string;
  readonly rulesets: MaybeUnreadable<Requirements>;
  readonly classic: Requirements;
}

const rulesSchema = z.array(
  z.object({
    type: z.string(),
    parameters: z
      .looseObject({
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
  const { octokit, params } = repo;
  // Anyone who can read the branch sees its classic required checks. Only an admin sees the rest of that protection.
  const [{ commit, protection }, rulesets] = await Promise.all([
    readReply(octokit.rest.repos.getBranch, { ...params, branch }, branchSchema),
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
      (await orUnreadable(readReply(octokit.rest.repos.getBranchProtection, { ...params, branch }, reviews))),
    asksForMore: protection.enabled !== false,
  };
  return { tip: commit.sha, rulesets, classic };
}

/** GitHub lists only the rules in force, so a disabled or evaluating ruleset does not show. */
async function readRules({ octokit, params }: Repo, branch: string): Promise<Requirements> {
  const rules = await readAllPages(octokit, octokit.rest.repos.getBranchRules, { ...params, branch }, rulesSchema);
  const checks = rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? []);
  return {
    pins: checks.filter(({ context }) => context === CHECK_NAME).map(({ integration_id }) => integration_id ?? null),
    pullRequest: rules.some(({ type }) => type === "pull_request"),
    asksForMore: rules.some(asksForMore),
  };
}

function asksForMore({ type, parameters = {} }: z.output<typeof rulesSchema>[number]): boolean {
  if (type === "required_status_checks") {
    return parameters.required_status_checks?.some(({ context }) => context !== CHECK_NAME) ?? false;
  }
  if (type !== "pull_request") return !["creation", "deletion", "non_fast_forward"].includes(type);
  const { required_reviewers: teams } = parameters;
  return Object.keys(NO_REVIEW_RULES).some((key) => parameters[key]) || (Array.isArray(teams) && teams.length > 0);
}

export async function hasOurRuleset({ octokit, params }: Repo): Promise<boolean> {
  const rulesets = await readAllPages(
    octokit,
    octokit.rest.repos.getRepoRulesets,
    params,
    z.array(z.object({ name: z.string() })),
  );
  return rulesets.some(({ name }) => name.toLowerCase() === RULESET_NAME.toLowerCase());
}

export async function createRuleset({ octokit, params }: Repo, appId: number, adminBypass: boolean): Promise<void> {
  const check = {
    required_status_checks: [{ context: CHECK_NAME, integration_id: appId }],
    strict_required_status_checks_policy: false,
  };
  const admins = { actor_type: "RepositoryRole", actor_id: ADMIN_ROLE_ID, bypass_mode: "pull_request" } as const;
  await octokit.rest.repos.createRepoRuleset({
    ...params,
    name: RULESET_NAME,
    target: "branch",
    enforcement: "active",
    conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
    bypass_actors: adminBypass ? [admins] : [],
    rules: [
      { type: "pull_request", parameters: NO_REVIEW_RULES },
      { type: "required_status_checks", parameters: check },
    ],
  });
}
