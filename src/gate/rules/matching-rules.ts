// Which of `gate.rules` apply to a pull request, and why.

import { isBot, isListed } from "../../config/accounts.ts";
import { branchMatcher, globMatcher } from "../../config/globs.ts";
import type { GateRule } from "../../config/schema.ts";
import type { EvalContext } from "../context.ts";
import { codeList, removedLabelNote } from "../wording.ts";
import { contributorsOf } from "./contributors.ts";
import { doubtsOf } from "./doubts.ts";
import type { Cause } from "./risk-causes.ts";
import { labelState } from "./still-counting.ts";

/** Why a condition holds. Where GitHub hides what would tell, it is taken to hold. */
interface Match {
  readonly reason: string;
  readonly note?: string;
}

type Condition = (when: GateRule["when"], context: EvalContext, causes: readonly Cause[]) => Match | undefined;

const UNLISTED_FILES: Match = { reason: "GitHub does not list every changed file" };

/** One for each key of a rule's `when`. Those that can cost requests come last. */
const CONDITIONS: Readonly<Record<keyof GateRule["when"], Condition>> = {
  base: ({ base }, { facts: { pull } }) =>
    branchMatcher(base)(pull.base) ? { reason: `the base is \`${pull.base}\`` } : undefined,

  paths: ({ paths }, { facts }) => {
    const matches = globMatcher(paths);
    const changed = facts.paths.filter((path) => matches(path));
    if (changed.length > 0) return { reason: `it changes ${codeList(changed)}` };
    return facts.pathsHidden ? UNLISTED_FILES : undefined;
  },

  signals: ({ signals }, { facts }, causes) =>
    causes.find(({ signal }) => signal && signals.includes(signal)) ?? (facts.pathsHidden ? UNLISTED_FILES : undefined),

  labels: ({ labels }, context) => {
    const set = labels.find((label) => labelState(context, label) === "set");
    const label = set ?? labels.find((name) => labelState(context, name) === "removed");
    if (label === undefined) return undefined;
    return { reason: `the label \`${label}\``, ...(set === undefined && { note: removedLabelNote(label) }) };
  },

  authors: ({ authors }, context) => {
    const { lookup } = context.facts;
    const teams = authors.filter((name) => name.includes("/"));
    const logins = [
      ...authors.flatMap((name) => [name, `${name}[bot]`]),
      ...teams.flatMap((team) => lookup.teamMembers(team) ?? []),
    ];
    const found = contributorsOf(context, (login) => isListed(login, logins));
    if (found.length > 0) return { reason: `${codeList(found)} wrote or ordered it` };

    const unreadable = teams.filter((team) => lookup.teamMembers(team) === null);
    if (unreadable.length > 0) return { reason: `the team ${codeList(unreadable)} cannot be read` };
    // An unknown requester is a person, so a rule that names only bots is not about them.
    const doubts = doubtsOf(context).filter(({ about }) => about === "contributor" || !authors.every(isBot));
    return doubts.length > 0 ? { reason: `${codeList(authors, " or ")} may have written or ordered it` } : undefined;
  },
};

interface MatchingRule {
  readonly rule: GateRule;
  /** One for each condition that the rule gives. */
  readonly matches: readonly Match[];
}

export function matchingRules(context: EvalContext, causes: readonly Cause[]): MatchingRule[] {
  return context.gate.rules.flatMap((rule) => {
    const matches: Match[] = [];
    for (const [key, condition] of Object.entries(CONDITIONS)) {
      if (rule.when[key as keyof typeof CONDITIONS].length === 0) continue;
      const match = condition(rule.when, context, causes);
      if (!match) return [];
      matches.push(match);
    }
    return { rule, matches };
  });
}
