// What the check tells people to do about missing approvals and blocking labels.

import { isListed, isPerson } from "../../config/accounts.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Login } from "../../primitives.ts";
import type { EvalContext } from "../context.ts";
import { logFaultOf } from "../history/push-log.ts";
import { codeList, describeApprovers, requirementName } from "../wording.ts";
import { lapseReason, UNVERIFIABLE } from "./approved-content.ts";
import { doubtsOf } from "./doubts.ts";
import { involvementOf } from "./independence.ts";
import { namesWithoutAccess, possibleApprovers } from "./possible-approvers.ts";
import type { Requirement } from "./requirement.ts";
import type { Progress, Tally } from "./reviews.ts";
import { shortfallOf } from "./shortfall.ts";
import { isIndependentWriter } from "./still-counting.ts";

export const HOW_TO_REPAIR =
  "Change the config or CODEOWNERS in a pull request that changes nothing else. If its own approvers cannot be met, an independent admin can approve it.";

const EMERGENCY =
  "In an emergency, someone on the ruleset's bypass list can merge. Swarmgate then says so in a comment.";

export function howToGetApprovals(context: EvalContext, tally: Tally, unmet: readonly Progress[]): string[] {
  const steps = unmet.flatMap((progress) =>
    progress.possible?.tooFew ? waysToAddPeople(context, progress) : approvalSteps(context, progress),
  );
  return [
    ...new Set([
      ...stepsBeforeApproving(context, tally),
      ...steps,
      ...stepsToCompleteLog(context),
      ...settingsThatHelp(context, tally, unmet),
      EMERGENCY,
    ]),
  ];
}

/** A blocking label that counts. */
interface Hold {
  readonly label: string;
  /** False if somebody took it off who may not clear it. */
  readonly isSet: boolean;
  readonly setters: readonly (Login | null)[];
}

export function howToLiftHold(context: EvalContext, { label, isSet, setters }: Hold): string[] {
  const people = setters.filter((login) => isPerson(login, context.gate));
  const peopleSuffice = people.length > 0 && people.length === setters.length;
  const own = people.length === 1 ? `${codeList(people)}, who set it,` : `each of ${codeList(people)}, who set it,`;
  const who = peopleSuffice ? `${own} or an independent writer` : "an independent writer";
  const step = isSet
    ? `To lift the hold \`${label}\`, ${who} must remove the label.`
    : `\`${label}\` was removed by somebody who may not clear it. To lift the hold, ${who} must set it and remove it again.`;
  const nobodyCan =
    !peopleSuffice && context.facts.lookup.writers()?.every(({ login }) => !isIndependentWriter(context, login));
  return nobodyCan ? [step, "No writer is independent of this change. Give one more person write access."] : [step];
}

/** Where GitHub hides a log, even an approval given now may not count. Looked into only once one has been refused. */
function stepsBeforeApproving({ facts, pushLog }: EvalContext, { approvals }: Tally): string[] {
  const { pull, lookup } = facts;
  if (!approvals.some(({ reason }) => reason.endsWith(UNVERIFIABLE))) return [];
  if (lookup.baseLog(pull.base, 0) === null) {
    return [
      `No approval can count while GitHub hides the activity log of \`${pull.base}\`. Give Swarmgate's token the permission \`contents: read\`.`,
    ];
  }
  const needsNewHead =
    !pushLog.upToDate &&
    lookup.firstCheckPostedAt() !== null &&
    lapseReason(facts, pushLog, { at: Number.POSITIVE_INFINITY }) !== null;
  return needsNewHead
    ? [
        "No approval of this commit can count, as GitHub does not show the branch's pushes. The author must push a new commit, which may be empty.",
      ]
    : [];
}

/** A complete log saves the extra approval, and shows which content an approval was for. */
function stepsToCompleteLog({ facts, pushLog }: EvalContext): string[] {
  const fault = logFaultOf(facts, pushLog);
  if (fault === "hidden") {
    return ["The activity log needs the permission `contents: read`. That of a private fork may be hidden even so."];
  }
  return fault === "empty" || fault === "behind"
    ? ["GitHub's activity log may be late. Comment `/swarm recheck` in a minute, to have it read again."]
    : [];
}

function approvalSteps(context: EvalContext, progress: Progress): string[] {
  const { awaitedGroups, contributors } = progress.shortfall;
  const condition = context.gate.mutual_review ? "" : ", if they did not write, push or order this change";
  const steps = awaitedGroups.map((group) => `An approval from ${group.description}${condition}.`);
  if (contributors.length === 0) return steps;

  const names = codeList(contributors.map(({ login }) => login));
  const vouch = wouldVouchHelp(context, progress)
    ? " The author can vouch for it by setting the label `swarm:vouch` anew."
    : "";
  return [...steps, `The work of ${names} needs an approval from someone else.${vouch}`];
}

/** The author is among the approvers, has no vouch that counts yet, and had no hand in the work that lacks approvals. */
function wouldVouchHelp({ facts }: EvalContext, { shortfall, approvedBy, possible }: Progress): boolean {
  const author = possible?.approvers.find(({ login }) => login === facts.pull.author);
  if (!author || approvedBy.some(({ login }) => login === author.login)) return false;
  return !author.contributions.some(({ workId }) => workId === shortfall.workId);
}

/** For a requirement that the people who exist cannot meet: why not, and where more people can come from. */
function waysToAddPeople(context: EvalContext, { requirement, possible }: Progress): string[] {
  const { approvers = [], excluded = [] } = possible ?? {};
  const { missing, awaitedGroups } = shortfallOf(context, requirement, approvers);
  const could = approvers.length > 0 ? `Only ${codeList(approvers.map(({ login }) => login))}` : "Nobody";
  const why = excluded.length > 0 ? `, since ${codeList(excluded)} wrote or ordered this change` : "";
  const problem = `${capitalised(requirementName(requirement))} cannot be met. ${could} with write access could approve for it${why}.`;
  // A newcomer is not in `requester_may_approve`, and can give the extra approval that admins stood in for.
  const withNewcomers = { ...context, gate: { ...context.gate, requester_may_approve: [] } };
  const newcomers = shortfallOf(withNewcomers, { ...requirement, extraApprovalWaived: false }, approvers).missing;
  const people = newcomers === 1 ? "one more person" : `${newcomers} more people`;

  if (requirement.kind === "repair") {
    return [problem, `Make ${people} an admin of this repository, who can then approve.`];
  }
  if (awaitedGroups.every(({ members }) => members === undefined)) {
    const reachable = requirement.approvals - missing;
    const lower =
      reachable >= 1 ? [`Or lower its \`approvals\` to ${reachable}. ${whereToChange(context, requirement)}`] : [];
    return [problem, `Give ${people} write access, who can then approve.`, ...lower];
  }
  return [
    problem,
    `Add ${people} with write access to its approvers, which are ${describeApprovers(awaitedGroups)}. ${whereToChange(context, requirement)}`,
    ...namesWithoutAccess(context, requirement),
  ];
}

function whereToChange({ facts }: EvalContext, { kind, inherited }: Requirement): string {
  if (inherited) return "This comes from the organisation's config, and can be changed only there.";
  const minimum = kind === "recipe" && facts.organisationGate ? " The organisation's config must allow it too." : "";
  return `${HOW_TO_REPAIR}${minimum}`;
}

/**
 * The settings for a team that has no independent reviewer left. Each is named only if it would be enough, and only once
 * the need shows: the people who exist are too few, or a contributor has tried to approve.
 */
function settingsThatHelp(context: EvalContext, { approvals }: Tally, unmet: readonly Progress[]): string[] {
  const { facts, gate, delegations } = context;
  const refused = approvals.flatMap(({ by, counted }) => (by === null || counted ? [] : [by]));
  const excluded = unmet.flatMap(({ possible }) => (possible?.tooFew ? possible.excluded : []));
  const contributors = [...new Set([...refused, ...excluded])].filter(
    (login) => involvementOf(context, login).contributions.length > 0,
  );
  const isEnough = (change: Partial<GateConfig>): boolean => {
    const changed = { ...context, gate: { ...gate, ...change } };
    return unmet.every(
      ({ requirement, possible }) => !possible?.tooFew || !possibleApprovers(changed, requirement).tooFew,
    );
  };
  const where = (isAllowed: (shared: GateConfig) => boolean): string =>
    facts.organisationGate && !isAllowed(facts.organisationGate) ? " The organisation's config must allow it too." : "";

  const steps: string[] = [];
  // While the config is broken, none of its settings apply.
  if (!facts.config.ok) return steps;
  const knownRequesters = contributors.filter((login) => delegations.all.some(({ requester }) => requester === login));
  const mayHaveOrdered = doubtsOf(context).some(({ about }) => about === "requester")
    ? unmet.flatMap(({ possible }) => (possible?.tooFew ? possible.approvers.map(({ login }) => login) : []))
    : [];
  const requesters = [...new Set([...knownRequesters, ...mayHaveOrdered])].filter(
    (login) => !isListed(login, gate.requester_may_approve),
  );
  if (requesters.length > 0 && isEnough({ requester_may_approve: [...gate.requester_may_approve, ...requesters] })) {
    const caveat = where((shared) => requesters.every((login) => isListed(login, shared.requester_may_approve)));
    const isAlone = facts.lookup.writers()?.filter(({ login }) => isPerson(login, gate)).length === 1;
    const merge = isAlone
      ? " With nobody else to approve that change, you need the ruleset's bypass list to merge it."
      : "";
    steps.push(
      `If you maintain this repository alone: \`gate.requester_may_approve\` lets you approve what you ordered. List ${codeList(requesters)} there.${merge}${caveat}`,
    );
  }
  if (contributors.length > 0 && !gate.mutual_review && isEnough({ mutual_review: true })) {
    steps.push(
      `If everyone on the team contributed: with \`gate.mutual_review\`, each approves the others' work, and the author sets the label \`swarm:vouch\`.${where((shared) => shared.mutual_review)}`,
    );
  }
  return steps;
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
