import { isListed, isPerson } from "../config/accounts.ts";
import { contributorsOf } from "../gate/rules/contributors.ts";
import { involvementOf } from "../gate/rules/independence.ts";
import type { Approval, RequirementResult } from "../gate/verdict.ts";
import type { MergedPull } from "../github/merged-pulls.ts";
import type { Login, Oid } from "../primitives.ts";
import type { JudgedMerge } from "../pull-flow/merged/judge-merge.ts";
import type { MergeOutcome } from "../pull-flow/merged/outcome.ts";
import { uncountedReviews, whatIsUnknown, whatWasMissing } from "../pull-flow/merged/render.ts";

/** One merged pull request. The keys are those of `audit --json`, and so a stable API. Null is for what is not known. */
export interface AuditRow {
  readonly number: number;
  readonly title: string;
  readonly url: string;
  readonly base: string;
  readonly merged_at: string;
  readonly merged_by: Login | null;
  readonly merge_commit: Oid | null;
  readonly outcome: MergeOutcome;
  readonly author: Login | null;
  readonly written_by: readonly Login[] | null;
  readonly ordered_by: readonly Login[] | null;
  readonly approved_by: readonly Login[] | null;
  readonly agent_involved: boolean | null;
  readonly agents: readonly Login[] | null;
  readonly recipe: string | null;
  readonly rules: readonly string[] | null;
  readonly requirements: readonly Omit<RequirementResult, "could_approve">[];
  readonly approvals: readonly Approval[];
  readonly missing: readonly string[];
  readonly unknown: readonly string[];
}

/** GitHub's own account, which commits whatever is done on its website. */
const WEB_COMMITTER = "web-flow";

/** Call it only inside `runWithLookups`. */
export function judgedRow(pull: MergedPull, judged: JudgedMerge): AuditRow {
  const { outcome, verdict, context } = judged;
  const { facts, gate, delegations, pushLog } = context;
  const requesters = [...new Set(delegations.all.map(({ requester }) => requester))];
  // Agents name their requester as a co-author, so that does not show that the requester wrote anything.
  const coAuthored = (login: Login): string[] =>
    facts.pull.commits.filter(({ author, committer }) => ![author, committer].includes(login)).map(({ oid }) => oid);
  const onlyOrdered = (login: Login): boolean =>
    requesters.includes(login) &&
    involvementOf(context, login).contributions.every(({ workId }) =>
      [`delegation by ${login}`, ...coAuthored(login)].includes(workId),
    );
  const writers = contributorsOf(context, (login) => login !== WEB_COMMITTER && !onlyOrdered(login));
  const trusted = gate.trusted_bots.flatMap(({ login }) => [login, `${login}[bot]`]);
  const agents = writers.filter(
    (login) =>
      !isPerson(login, gate) && (!isListed(login, trusted) || delegations.all.some(({ agent }) => agent === login)),
  );
  const named = (wanted: RequirementResult["kind"]): string[] =>
    verdict.requirements.flatMap(({ kind, name }) => (kind === wanted ? [name] : []));
  const sawAllWork = pushLog.complete && !facts.pull.commitsHidden;
  const approvers = verdict.approvals.flatMap(({ by, counted }) => (counted && by !== null ? [by] : []));
  // An empty list says "nobody", which is more than a gap allows.
  const listOrUnknown = (logins: Login[], isWhole: boolean): Login[] | null =>
    logins.length > 0 || isWhole ? logins : null;
  const hasRules = judged.rulesKnown && verdict.requirements.length > 0;
  return {
    ...listedFields(pull),
    title: facts.pull.title,
    outcome,
    written_by: listOrUnknown(writers, false),
    ordered_by: listOrUnknown(requesters, sawAllWork && delegations.unexplainedBots.length === 0),
    approved_by: listOrUnknown(approvers, facts.pull.reviews.length === 0 || (hasRules && judged.unknown.length === 0)),
    agent_involved: agents.length > 0 || (sawAllWork ? false : null),
    agents: listOrUnknown(agents, sawAllWork),
    recipe: hasRules ? (named("recipe")[0] ?? null) : null,
    rules: hasRules ? named("rule") : null,
    requirements: verdict.requirements.map(({ could_approve: _, ...requirement }) => requirement),
    approvals: verdict.approvals,
    missing: whatWasMissing(judged),
    unknown: [...whatIsUnknown(judged), ...(outcome === "unknown" ? uncountedReviews(verdict) : [])],
  };
}

export function unreadRow(pull: MergedPull, error: string): AuditRow {
  return {
    ...listedFields(pull),
    outcome: "unknown",
    written_by: null,
    ordered_by: null,
    approved_by: null,
    agent_involved: null,
    agents: null,
    recipe: null,
    rules: null,
    requirements: [],
    approvals: [],
    missing: [],
    unknown: [`The pull request could not be read. ${error.replaceAll("\n", " ")}`],
  };
}

type ListedFields = "number" | "title" | "url" | "base" | "author" | "merged_at" | "merged_by" | "merge_commit";

function listedFields(pull: MergedPull): Pick<AuditRow, ListedFields> {
  return {
    number: pull.number,
    title: pull.title,
    url: pull.url,
    base: pull.baseRefName,
    author: pull.author,
    merged_at: new Date(pull.mergedAt).toISOString().replace(".000", ""),
    merged_by: pull.mergedBy,
    merge_commit: pull.mergeCommit?.oid ?? null,
  };
}
