import type { Persona } from "../roster/persona.ts";
import { profileOf } from "./profile.ts";
import type { Task } from "./task.ts";
import type { Term, Wording } from "./wording.ts";

/** Some of a persona's terms, and the points for a concept that is one of them or shares a word with one. */
interface Field {
  readonly terms: readonly Term[];
  readonly exact: number;
  readonly partial: number;
}

const DIVISION_FIT = 2;

export function semanticScore(task: Task, persona: Persona): number {
  const { taskTypes, description } = profileOf(persona);
  return layer(task.wording, [{ terms: taskTypes, exact: 4, partial: 2 }], description);
}

export function heuristicScore(task: Task, persona: Persona): number {
  const { taskTypes, description } = profileOf(persona);
  const fits = task.domains.some((domain) => domain === persona.division);
  return layer(task.wording, [{ terms: taskTypes, exact: 3, partial: 1 }], description) + (fits ? DIVISION_FIT : 0);
}

export function metadataScore(task: Task, persona: Persona): number {
  const { stack, strengths } = profileOf(persona);
  return layer(task.wording, [
    { terms: stack, exact: 3, partial: 1 },
    { terms: strengths, exact: 2, partial: 1 },
  ]);
}

/** Each concept scores once, at its best match. A phrase that matches whole is one concept, not one for each word. */
function layer(wording: Wording, fields: readonly Field[], description?: Wording): number {
  const best = new Map<string, number>();
  const award = (concept: string, points: number): void => {
    best.set(concept, Math.max(points, best.get(concept) ?? 0));
  };

  const matched = fields.flatMap(({ terms, exact }) => wording.find(terms).map(({ words }) => ({ words, exact })));
  const inPhrases = new Set(matched.flatMap(({ words }) => (words.length > 1 ? words : [])));
  const single = new Set(wording.concepts.filter((word) => !inPhrases.has(word)));
  for (const { words, exact } of matched) {
    if (words.length > 1 || words.some((word) => single.has(word))) award(words.join(" "), exact);
  }
  for (const { terms, partial } of fields) {
    for (const word of terms.flatMap(({ words }) => words)) if (single.has(word)) award(word, partial);
  }
  for (const word of description?.concepts ?? []) if (single.has(word)) award(word, 1);

  return [...best.values()].reduce((sum, points) => sum + points, 0);
}
