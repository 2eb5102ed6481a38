import type { Persona } from "../roster/persona.ts";
import type { ChangeProfile } from "./change-profile.ts";
import { archetypeBoost, type Memory, memoryBoost } from "./memory.ts";
import { profilePersona } from "./persona-profile.ts";
import type { SearchableText, Term } from "./searchable-text.ts";
import { toTerms } from "./searchable-text.ts";
import { PREFERRED_STRENGTHS } from "./vocabulary.ts";

const SHORTLIST = 8;

export type Confidence = "HIGH" | "MEDIUM" | "LOW";

export interface Score {
  readonly persona: Persona;
  readonly semantic: number;
  readonly heuristic: number;
  readonly metadata: number;
  readonly memory: number;
  readonly archetype: number;
  readonly total: number;
  readonly confidence: Confidence;
}

export interface Ranking {
  /** Every persona, best first. */
  readonly scores: readonly Score[];
  /** The best of those with a semantic score or, if there are none, the best by heuristic score. */
  readonly shortlist: readonly Score[];
  readonly confidence: Confidence;
  readonly decidedBy: "semantic" | "heuristic" | "memory" | "archetype";
}

export function rank(profile: ChangeProfile, personas: readonly Persona[], memory: Memory): Ranking {
  const unordered = personas.map((persona) => score(profile, persona, memory));
  const hasMatch = unordered.some(({ semantic }) => semantic > 0);
  const strengthCounts = new Map(personas.map((persona) => [persona, countPreferredStrengths(profile, persona)]));
  const ordered = (total: (score: Score) => number): Score[] =>
    unordered.toSorted(
      (a, b) =>
        (hasMatch ? b.semantic - a.semantic : b.heuristic - a.heuristic) ||
        total(b) - total(a) ||
        b.heuristic - a.heuristic ||
        (strengthCounts.get(b.persona) ?? 0) - (strengthCounts.get(a.persona) ?? 0) ||
        (a.persona.id < b.persona.id ? -1 : 1),
    );

  const scores = ordered(({ total }) => total);
  const [first, second] = scores;
  const [unboosted] = ordered(({ semantic, heuristic, metadata }) => semantic + heuristic + metadata);
  let decidedBy: Ranking["decidedBy"] = hasMatch && first?.semantic !== second?.semantic ? "semantic" : "heuristic";
  if (first && unboosted && first !== unboosted) {
    decidedBy = first.archetype - unboosted.archetype > first.memory - unboosted.memory ? "archetype" : "memory";
  }
  return {
    scores,
    shortlist: scores.filter(({ semantic }) => semantic > 0 || !hasMatch).slice(0, SHORTLIST),
    confidence: first?.confidence ?? "LOW",
    decidedBy,
  };
}

export function confidenceOf({
  semantic,
  heuristic,
  metadata,
}: Pick<Score, "semantic" | "heuristic" | "metadata">): Confidence {
  if (semantic >= 6 || ((semantic >= 4 || metadata >= 6) && heuristic >= 8)) return "HIGH";
  return semantic >= 2 || heuristic >= 5 ? "MEDIUM" : "LOW";
}

function score(profile: ChangeProfile, persona: Persona, { outcomes, now }: Memory): Score {
  const semantic = semanticScore(profile, persona);
  const heuristic = heuristicScore(profile, persona);
  const isRelevant = semantic + heuristic > 0;
  const metadata = isRelevant ? metadataScore(profile, persona) : 0;
  const memory = isRelevant ? round(memoryBoost(persona.id, outcomes, now)) : 0;
  const archetype = isRelevant ? round(archetypeBoost(persona.id, outcomes, profile.type)) : 0;
  const total = round(semantic + heuristic + metadata + memory + archetype);
  const confidence = confidenceOf({ semantic, heuristic, metadata });
  return { persona, semantic, heuristic, metadata, memory, archetype, total, confidence };
}

const preferredStrengths = {
  delivery: toTerms(PREFERRED_STRENGTHS.delivery),
  exploration: toTerms(PREFERRED_STRENGTHS.exploration),
};

function countPreferredStrengths(profile: ChangeProfile, persona: Persona): number {
  const { taskTypes, strengths, description } = profilePersona(persona);
  const words = new Set([...[...taskTypes, ...strengths].flatMap((term) => term.words), ...description.concepts]);
  return preferredStrengths[profile.work].filter((term) => term.words.every((word) => words.has(word))).length;
}

function round(points: number): number {
  return Math.round(points * 100) / 100;
}

/** One of a persona's lists, with the points for matching a whole term (`exact`) or one word of a term (`partial`). */
interface ScoredField {
  readonly terms: readonly Term[];
  readonly exact: number;
  readonly partial: number;
}

const DIVISION_FIT = 2;

function semanticScore(profile: ChangeProfile, persona: Persona): number {
  const { taskTypes, description } = profilePersona(persona);
  return scoreFields(profile.fullText, [{ terms: taskTypes, exact: 4, partial: 2 }], description);
}

function heuristicScore(profile: ChangeProfile, persona: Persona): number {
  const { taskTypes, description } = profilePersona(persona);
  const fits = profile.domains.some((domain) => domain === persona.division);
  return (
    scoreFields(profile.fullText, [{ terms: taskTypes, exact: 3, partial: 1 }], description) + (fits ? DIVISION_FIT : 0)
  );
}

function metadataScore(profile: ChangeProfile, persona: Persona): number {
  const { stack, strengths } = profilePersona(persona);
  return scoreFields(profile.fullText, [
    { terms: stack, exact: 3, partial: 1 },
    { terms: strengths, exact: 2, partial: 1 },
  ]);
}

/** Each concept scores once, at its best match. A phrase that matches whole is one concept, not one for each word. */
function scoreFields(text: SearchableText, fields: readonly ScoredField[], description?: SearchableText): number {
  const best = new Map<string, number>();
  const award = (concept: string, points: number): void => {
    best.set(concept, Math.max(points, best.get(concept) ?? 0));
  };

  const matched = fields.flatMap(({ terms, exact }) => text.find(terms).map(({ words }) => ({ words, exact })));
  const inPhrases = new Set(matched.flatMap(({ words }) => (words.length > 1 ? words : [])));
  const single = new Set(text.concepts.filter((word) => !inPhrases.has(word)));
  for (const { words, exact } of matched) {
    if (words.length > 1 || words.some((word) => single.has(word))) award(words.join(" "), exact);
  }
  for (const { terms, partial } of fields) {
    for (const word of terms.flatMap(({ words }) => words)) if (single.has(word)) award(word, partial);
  }
  for (const word of description?.concepts ?? []) if (single.has(word)) award(word, 1);

  return [...best.values()].reduce((sum, points) => sum + points, 0);
}
