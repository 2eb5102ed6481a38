// What the check tells people to do about missing approvals.

import { isListed } from "../../config/accounts.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { EvalContext } from "../context.ts";
import { codeList, describeApprovers, requirementName } from "../wording.ts";
import { doubtsOf } from "./doubts.ts";
import { involvementOf } from "./independence.ts";
import { namesWithoutAccess, possibleApprovers } from "./possible-approvers.ts";
import type { Requirement } from "./requirement.ts";
import type { Progress, Tally } from "./reviews.ts";
import { shortfallOf } from "./shortfall.ts";

export const HOW_TO_REPAIR =
  "Change the config or CODEOWNERS in a pull request that changes nothing else. If its own approvers cannot be met, an independent admin can approve it.";

const EMERGENCY =
  "In an emergency, someone on the ruleset's bypass list can merge. Swarmgate then says so in a comment.";

export function howToGetApprovals(context: EvalContext, tally: Tally, unmet: readonly Progress[]): string[] {
  const steps = unmet.flatMap((progress) =>
    progress.possible?.tooFew ? waysToAddPeople(context, progress) : approvalSteps(context, progress),
  );
  return [...new Set([...steps, ...settingsThatHelp(context, tally, unmet), EMERGENCY])];
}

function approvalSteps({ facts, gate }: EvalContext, { shortfall }: Progress): string[] {
  const condition = gate.mutual_review ? "" : ", if they did not write, push or order this change";
  const steps = shortfall.awaitedGroups.map((group) => `An approval from ${group.description}${condition}.`);
  if (shortfall.contributors.length === 0) return steps;

  const contributors = shortfall.contributors.map(({ login }) => login);
  const vouch =
    facts.pull.author === null || contributors.includes(facts.pull.author)
      ? ""
      : " The author can vouch for it by setting the label `swarm:vouch` anew.";
  return [...steps, `The work of ${codeList(contributors)} needs an approval from someone else.${vouch}`];
}

/** For a requirement that the people who exist cannot meet: why not, and where more people can come from. */
function waysToAddPeople(context: EvalContext, { requirement, possible }: Progress): string[] {
  const { approvers = [], excluded = [] } = possible ?? {};
  const { missing, awaitedGroups } = shortfallOf(context, requirement, approvers);
  const could = approvers.length > 0 ? `Only ${codeList(approvers.map(({ login }) => login))}` : "Nobody";
  const why = excluded.length > 0 ? `, since ${codeList(excluded)} wrote or ordered this change` : "";
  const problem = `${capitalised(requirementName(requirement))} cannot be met. ${could} with write access could approve for it${why}.`;
  const people = missing === 1 ? "one more person" : `${missing} more people`;

  if (requirement.kind === "repair") {
    return [problem, `Make ${people} an admin of this repository, who can then approve.`];
  }
  if (awaitedGroups.every(({ members }) => members === undefined)) {
    const lower =
      requirement.approvals > 1 ? [`Or lower its \`approvals\`. ${whereToChange(context, requirement)}`] : [];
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
    steps.push(
      `If you maintain this repository alone: \`gate.requester_may_approve\` lets you approve what you ordered. List ${codeList(requesters)} there.${caveat}`,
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
