import type { Persona } from "../roster/persona.ts";
import { profileOf } from "./profile.ts";
import type { Ranking, Score } from "./ranking.ts";
import { CODING_DOMAINS, type Task } from "./task.ts";
import { TEAM_PATTERNS } from "./team-patterns.ts";
import { termsOf } from "./wording.ts";

const SIZE = { singleDomain: 2, feature: 3, acrossDomains: 4 } as const;

/** Who takes a place that no match fills. */
const GENERALISTS = { code: ["implementer", "reviewer"], other: ["assistant", "reviewer"] } as const;

interface MandatoryRole {
  readonly isNeeded: (task: Task, divisions: ReadonlySet<string>) => boolean;
  /** Who may be added for it, in order of preference. */
  readonly ids: readonly string[];
  /** Anyone of this division who is on the team anyway meets the need. */
  readonly division?: string;
}

const MANDATORY_ROLES: readonly MandatoryRole[] = [
  {
    // An issue that names no domain is taken for code, unless it goes to somebody who writes none.
    isNeeded: ({ writesCode, deliverable }, divisions) =>
      writesCode && (deliverable.kind !== "unknown" || [...divisions].some((name) => CODING_DOMAINS.includes(name))),
    ids: ["tdd-guide", "qa-engineer", "e2e-runner"],
    division: "testing",
  },
  { isNeeded: (_task, divisions) => divisions.size > 1, ids: ["planner", "assistant"] },
  { isNeeded: (task) => task.domains.includes("design"), ids: ["designer"], division: "design" },
];

export interface Team {
  /** Lead first. */
  readonly members: readonly Persona[];
  /** Those who are there because of a rule, whatever their score. */
  readonly mandatory: readonly Persona[];
}

/** The recommended team for one task. These are candidates, not the recipe's seats. */
export function teamFor(task: Task, ranking: Ranking, routed: string | null): Team {
  const everyone = ranking.scores.map(({ persona }) => persona);
  const named = (ids: readonly (string | null)[]): Persona[] =>
    ids.flatMap((id) => everyone.filter((persona) => persona.id === id));

  const generalists = named(task.writesCode || task.deliverable.kind === "code" ? GENERALISTS.code : GENERALISTS.other);
  const matches = ranking.shortlist
    .filter((score) => earnsPlace(task, score))
    .map(({ persona }) => persona)
    .filter(({ division }) => task.domains.length === 0 || task.domains.some((domain) => domain === division));
  const [lead] = [...named([routed]), ...matches, ...generalists];
  if (!lead) return { members: [], mandatory: [] };

  const divisions = new Set([lead.division, ...task.domains]);
  const size = divisions.size > 1 ? SIZE.acrossDomains : task.isFeature ? SIZE.feature : SIZE.singleDomain;
  const onScore = [lead, ...matches.filter(({ division }) => divisions.has(division))];
  // A pattern may not take the team into another division, which would call for a coordinator and more places.
  const within = everyone.filter(({ division }) => divisions.has(division));
  const wanted = [...new Set([...onScore, ...byPattern(task, within, onScore.slice(0, size)), ...generalists])];

  const required = MANDATORY_ROLES.filter(({ isNeeded }) => isNeeded(task, divisions)).flatMap(({ ids, division }) => {
    const onMerit = wanted.slice(0, size).find((persona) => ids.includes(persona.id) || persona.division === division);
    return onMerit ?? named(ids).slice(0, 1);
  });
  const kept = new Set([lead, ...required]);
  const free = wanted.filter((persona) => !kept.has(persona)).slice(0, Math.max(0, size - kept.size));
  return {
    members: [...new Set([lead, ...free, ...required])],
    mandatory: required.filter((persona) => !wanted.slice(0, size).includes(persona)),
  };
}

/** MEDIUM can be one word in passing, such as "prompt" in a change to a terminal library. */
function earnsPlace(task: Task, { persona, confidence }: Score): boolean {
  const { taskTypes, keywords } = profileOf(persona);
  if (confidence !== "MEDIUM") return confidence === "HIGH";
  return task.evident.mentions(taskTypes) || task.evident.concepts.filter((word) => keywords.has(word)).length > 1;
}

const patterns = TEAM_PATTERNS.map(({ when, kinds }) => ({ when: termsOf(when), kinds: kinds.map(termsOf) }));

/** For each kind of specialist that the job needs and the team lacks, the best scorer of that kind, if there is one. */
function byPattern(task: Task, ranked: readonly Persona[], seated: readonly Persona[]): Persona[] {
  const { kinds = [] } = patterns.find(({ when }) => task.headline.mentions(when)) ?? {};
  return kinds.flatMap((kind) => {
    const isOne = (persona: Persona): boolean => profileOf(persona).subjects.mentions(kind);
    return seated.some(isOne) ? [] : (ranked.find(isOne) ?? []);
  });
}
