import type { Persona } from "../roster/persona.ts";
import { type ChangeProfile, CODING_DOMAINS } from "./change-profile.ts";
import { profilePersona } from "./persona-profile.ts";
import type { Ranking, Score } from "./ranking.ts";
import { toTerms } from "./searchable-text.ts";
import { TEAM_PATTERNS } from "./team-patterns.ts";

const SIZE = { singleDomain: 2, feature: 3, acrossDomains: 4 } as const;

/** The personas that fill the team when too few match. */
const GENERALISTS = { code: ["implementer", "reviewer"], other: ["assistant", "reviewer"] } as const;

interface MandatoryMember {
  readonly isNeeded: (profile: ChangeProfile, divisions: ReadonlySet<string>) => boolean;
  /** The personas that may be added, in order of preference. */
  readonly ids: readonly string[];
  /** Nobody is added if the team already has a member from this division. */
  readonly division?: string;
}

const MANDATORY_MEMBERS: readonly MandatoryMember[] = [
  {
    // An issue that names no domain is assumed to need code, unless its team has no division that writes code.
    isNeeded: ({ writesCode, deliverable }, divisions) =>
      writesCode && (deliverable.kind !== "unknown" || [...divisions].some((name) => CODING_DOMAINS.includes(name))),
    ids: ["tdd-guide", "qa-engineer", "e2e-runner"],
    division: "testing",
  },
  { isNeeded: (_profile, divisions) => divisions.size > 1, ids: ["planner", "assistant"] },
  { isNeeded: (profile) => profile.domains.includes("design"), ids: ["designer"], division: "design" },
];

export interface Team {
  /** Lead first. */
  readonly members: readonly Persona[];
  /** The members that `MANDATORY_MEMBERS` added, whatever their score. */
  readonly mandatory: readonly Persona[];
}

/** The personas that best fit the change as a single task. They do not fill the recipe's roles. */
export function recommendTeam(profile: ChangeProfile, ranking: Ranking, routedPersona: string | null): Team {
  const everyone = ranking.scores.map(({ persona }) => persona);
  const named = (ids: readonly (string | null)[]): Persona[] =>
    ids.flatMap((id) => everyone.filter((persona) => persona.id === id));

  const generalists = named(
    profile.writesCode || profile.deliverable.kind === "code" ? GENERALISTS.code : GENERALISTS.other,
  );
  const matches = ranking.shortlist
    .filter((score) => isGoodMatch(profile, score))
    .map(({ persona }) => persona)
    .filter(({ division }) => profile.domains.length === 0 || profile.domains.some((domain) => domain === division));
  const [lead] = [...named([routedPersona]), ...matches, ...generalists];
  if (!lead) return { members: [], mandatory: [] };

  const divisions = new Set([lead.division, ...profile.domains]);
  const size = divisions.size > 1 ? SIZE.acrossDomains : profile.isFeature ? SIZE.feature : SIZE.singleDomain;
  const onScore = [lead, ...matches.filter(({ division }) => divisions.has(division))];
  // A pattern picks only from the team's divisions. Another division would need a coordinator and a larger team.
  const within = everyone.filter(({ division }) => divisions.has(division));
  const wanted = [
    ...new Set([...onScore, ...specialistsFromPattern(profile, within, onScore.slice(0, size)), ...generalists]),
  ];

  const required = MANDATORY_MEMBERS.filter(({ isNeeded }) => isNeeded(profile, divisions)).flatMap(
    ({ ids, division }) => {
      const alreadyIncluded = wanted
        .slice(0, size)
        .find((persona) => ids.includes(persona.id) || persona.division === division);
      return alreadyIncluded ?? named(ids).slice(0, 1);
    },
  );
  const kept = new Set([lead, ...required]);
  const others = wanted.filter((persona) => !kept.has(persona)).slice(0, Math.max(0, size - kept.size));
  return {
    members: [...new Set([lead, ...others, ...required])],
    mandatory: required.filter((persona) => !wanted.slice(0, size).includes(persona)),
  };
}

/**
 * MEDIUM confidence can come from one word in passing, such as "prompt" in a terminal library, so it needs more
 * support.
 */
function isGoodMatch(profile: ChangeProfile, { persona, confidence }: Score): boolean {
  const { taskTypes, keywords } = profilePersona(persona);
  if (confidence !== "MEDIUM") return confidence === "HIGH";
  return (
    profile.headlineAndSignals.mentions(taskTypes) ||
    profile.headlineAndSignals.concepts.filter((word) => keywords.has(word)).length > 1
  );
}

const patterns = TEAM_PATTERNS.map(({ when, kinds }) => ({ when: toTerms(when), kinds: kinds.map(toTerms) }));

/**
 * For each kind of specialist that the matching pattern names and the team lacks, the best-scoring persona of that
 * kind.
 */
function specialistsFromPattern(
  profile: ChangeProfile,
  ranked: readonly Persona[],
  members: readonly Persona[],
): Persona[] {
  const { kinds = [] } = patterns.find(({ when }) => profile.headline.mentions(when)) ?? {};
  return kinds.flatMap((kind) => {
    const isOne = (persona: Persona): boolean => profilePersona(persona).taskTypeText.mentions(kind);
    return members.some(isOne) ? [] : (ranked.find(isOne) ?? []);
  });
}
