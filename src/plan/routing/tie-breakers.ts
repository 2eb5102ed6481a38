import { personaKey } from "../roster/find-persona.ts";
import type { ChangeProfile } from "./change-profile.ts";
import { agentInstructions, type DocumentText, projectDocuments, type ReadDocuments } from "./documents.ts";
import type { PersonaMatch } from "./ownership.ts";
import { profilePersona } from "./persona-profile.ts";
import { SearchableText } from "./searchable-text.ts";

/** The smallest leads that break a tie. A smaller one may be chance. */
const MEMORY_LEAD = 1;
const SCORE_LEAD = 4;

/** The match that wins a tie, and a clause that says why. */
export interface Winner {
  readonly match: PersonaMatch;
  readonly reason: string;
}

/** One way to choose between equally strong matches. It returns undefined if it cannot. */
export type TieBreaker = (tied: readonly PersonaMatch[]) => Winner | undefined;

export const byMemory: TieBreaker = (tied) => {
  const match = leader(
    tied,
    ({ score }) => score.memory + score.archetype,
    (next) => next + MEMORY_LEAD,
  );
  return match && { match, reason: "it has the better record here" };
};

/** Compares how well the personas' lists fit the whole change, including its description, languages and frameworks. */
export const byTextScores: TieBreaker = (tied) => {
  const match = leader(
    tied,
    ({ score }) => score.semantic + score.heuristic + score.metadata,
    (next) => next + SCORE_LEAD,
  );
  return match && { match, reason: "it fits the rest of the change best" };
};

/**
 * Reads the project's documents in order. A document breaks the tie if it names exactly one of the personas, or mentions
 * twice as many of one persona's primary signals as of any other's.
 */
export function byProjectDocuments(read: ReadDocuments, profile: ChangeProfile): TieBreaker {
  return (tied) => {
    for (const document of projectDocuments(read, profile.deliverable.mainFile)) {
      const [named, other] = namedIn(document, tied);
      if (named && !other) return { match: named, reason: `it is named in ${document.source}` };

      const text = new SearchableText(document.sentences);
      const signalCount = ({ persona }: PersonaMatch): number =>
        text.find(profilePersona(persona).primarySignals).length;
      const match = leader(tied, signalCount, (next) => Math.max(1, 2 * next));
      if (match) return { match, reason: `its subject leads in ${document.source}` };
    }
    return undefined;
  };
}

/**
 * For a change without an owner. Picks one of the repository's custom personas if it is relevant to the change, and is
 * the only one that the nearest AGENTS.md or CLAUDE.md names. If none is relevant, no document is read.
 */
export function namedInInstructions(
  read: ReadDocuments,
  profile: ChangeProfile,
  matches: readonly PersonaMatch[],
): Winner | undefined {
  const custom = matches.filter(({ persona }) => persona.isCustom);
  const isPlausible = ({ score, isRuledOut }: PersonaMatch): boolean => score.confidence !== "LOW" && !isRuledOut;
  if (!custom.some(isPlausible)) return undefined;
  for (const document of agentInstructions(read, profile.deliverable.mainFile)) {
    const [match, other] = namedIn(document, custom);
    if (match && !other && isPlausible(match)) return { match, reason: `it is named in ${document.source}` };
  }
  return undefined;
}

/**
 * The matches whose persona a document names. A one-word name such as "reviewer" is also plain English, so it counts
 * only next to "persona" or "agent".
 */
function namedIn(document: DocumentText, matches: readonly PersonaMatch[]): PersonaMatch[] {
  const text = document.sentences.map((sentence) => `-${personaKey(sentence)}-`).join("|");
  return matches.filter(({ persona: { id, name, aliases } }) =>
    [id, name, ...aliases]
      .map(personaKey)
      .flatMap((key) => (key.includes("-") ? [key] : [`persona-${key}`, `${key}-persona`, `${key}-agent`]))
      .some((spelling) => text.includes(`-${spelling}-`)),
  );
}

/** The match with the most points, provided that it has at least `needed(the runner-up's points)`. */
function leader(
  matches: readonly PersonaMatch[],
  pointsOf: (match: PersonaMatch) => number,
  needed: (runnerUp: number) => number,
): PersonaMatch | undefined {
  const [first, second] = matches
    .map((match) => ({ match, points: pointsOf(match) }))
    .sort((a, b) => b.points - a.points);
  return first && first.points >= needed(second?.points ?? 0) ? first.match : undefined;
}
