import * as z from "zod";
import { readAllPages, readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";

/** GitHub answers so if the token may not look, or if the repository's plan has no such rules. */
const UNREADABLE = [403, 404];

const ruleSchema = z.object({
  type: z.string(),
  /** Absent for classic branch protection. */
  ruleset_id: z.number().optional(),
  parameters: z
    .object({
      operator: z.string().optional(),
      pattern: z.string().optional(),
      negate: z.boolean().optional(),
      do_not_enforce_on_create: z.boolean().optional(),
    })
    .optional(),
});

export type BranchRule = z.output<typeof ruleSchema>;

/** Stands for the rules of a classic protection that GitHub does not show to this token. */
export const HIDDEN_PROTECTION = "hidden_protection";

/** The rules in force on a branch, which need not exist. Rulesets that the token may not read are left out. */
export async function readBranchRules(repo: Repo, branch: string): Promise<BranchRule[]> {
  const { octokit, params } = repo;
  const rules = await Promise.all([
    nullOnStatus(
      UNREADABLE,
      readAllPages(octokit, octokit.rest.repos.getBranchRules, { ...params, branch }, z.array(ruleSchema)),
    ),
    nullOnStatus(UNREADABLE, readClassicRules(repo, branch)),
  ]);
  return rules.flatMap((found) => found ?? []);
}

/** Classic protection, under the names that rulesets use. REST shows most of it only to admins, and GraphQL to all. */
async function readClassicRules(repo: Repo, branch: string): Promise<BranchRule[]> {
  const { protection } = await readReply(
    repo.octokit.rest.repos.getBranch,
    { ...repo.params, branch },
    z.object({ protection: z.object({ enabled: z.boolean().optional() }).optional() }),
  );
  if (!protection?.enabled) return [];
  const query = `query ClassicRules($owner: String!, $name: String!, $ref: String!) { repository(owner: $owner, name: $name) {
    ref(qualifiedName: $ref) { refUpdateRule {
      requiresSignatures requiresLinearHistory requiredApprovingReviewCount requiredStatusCheckContexts } } } }`;
  const refUpdateRule = z
    .object({
      requiresSignatures: z.boolean(),
      requiresLinearHistory: z.boolean(),
      requiredApprovingReviewCount: z.number().nullable(),
      requiredStatusCheckContexts: z.array(z.unknown()).nullable(),
    })
    .nullable();
  const schema = z.object({ repository: z.object({ ref: z.object({ refUpdateRule }).nullable() }) });
  const reply = await nullOnStatus(UNREADABLE, repo.graphql(query, { ref: `refs/heads/${branch}` }, schema));
  const rule = reply?.repository.ref?.refUpdateRule;
  if (!rule) return [{ type: HIDDEN_PROTECTION }];
  return Object.entries({
    required_signatures: rule.requiresSignatures,
    required_linear_history: rule.requiresLinearHistory,
    pull_request: rule.requiredApprovingReviewCount,
    required_status_checks: rule.requiredStatusCheckContexts?.length,
  }).flatMap(([type, isOn]) => (isOn ? { type } : []));
}

/** The ruleset's name, if GitHub says that this token cannot bypass it with a push. */
export async function bindingRulesetName({ octokit, params }: Repo, id: number): Promise<string | undefined> {
  const schema = z.object({ name: z.string(), current_user_can_bypass: z.string().optional() });
  const ruleset = await nullOnStatus(
    UNREADABLE,
    readReply(octokit.rest.repos.getRepoRuleset, { ...params, ruleset_id: id }, schema),
  );
  return ["never", "pull_requests_only"].includes(ruleset?.current_user_can_bypass ?? "") ? ruleset?.name : undefined;
}

export async function readPushSettings({ octokit, params }: Repo): Promise<{ archived: boolean; signOff: boolean }> {
  const schema = z.object({ archived: z.boolean(), web_commit_signoff_required: z.boolean().optional() });
  const found = await nullOnStatus(UNREADABLE, readReply(octokit.rest.repos.get, params, schema));
  return { archived: found?.archived ?? false, signOff: found?.web_commit_signoff_required ?? false };
}

export async function branchesStartingWith({ octokit, params }: Repo, prefix: string): Promise<string[]> {
  const schema = z.array(z.object({ ref: z.string() }));
  const refs = await readReply(octokit.rest.git.listMatchingRefs, { ...params, ref: `heads/${prefix}` }, schema);
  return refs.map(({ ref }) => ref.slice("refs/heads/".length));
}
