import type { Persona } from "../roster/persona.ts";
import type { Ranking } from "./ranking.ts";
import type { Task } from "./task.ts";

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
  { isNeeded: (task) => task.writesCode, ids: ["tdd-guide", "qa-engineer", "e2e-runner"], division: "testing" },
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

  const generalists = named(task.writesCode ? GENERALISTS.code : GENERALISTS.other);
  const matches = ranking.shortlist
    .filter(({ confidence }) => confidence !== "LOW")
    .map(({ persona }) => persona)
    .filter(({ division }) => task.domains.length === 0 || task.domains.some((domain) => domain === division));
  const [lead] = [...named([routed]), ...matches, ...generalists];
  if (!lead) return { members: [], mandatory: [] };

  const divisions = new Set([lead.division, ...task.domains]);
  const size = divisions.size > 1 ? SIZE.acrossDomains : task.isFeature ? SIZE.feature : SIZE.singleDomain;
  const wanted = [...new Set([lead, ...matches.filter(({ division }) => divisions.has(division)), ...generalists])];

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
