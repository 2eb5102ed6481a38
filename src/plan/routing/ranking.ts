import type { Persona } from "../roster/persona.ts";
import { archetypeBoost, memoryBoost, type Outcome } from "./memory.ts";
import { profileOf } from "./profile.ts";
import type { Task } from "./task.ts";
import { heuristicScore, metadataScore, semanticScore } from "./text-layers.ts";
import { TIE_BREAKERS } from "./vocabulary.ts";
import { termsOf } from "./wording.ts";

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

interface History {
  readonly outcomes: readonly Outcome[];
  readonly now: Date;
}

export function rank(task: Task, personas: readonly Persona[], history: History): Ranking {
  const unordered = personas.map((persona) => score(task, persona, history));
  const hasMatch = unordered.some(({ semantic }) => semantic > 0);
  const edges = new Map(personas.map((persona) => [persona, tieBreak(task, persona)]));
  const ordered = (total: (score: Score) => number): Score[] =>
    unordered.toSorted(
      (a, b) =>
        (hasMatch ? b.semantic - a.semantic : b.heuristic - a.heuristic) ||
        total(b) - total(a) ||
        b.heuristic - a.heuristic ||
        (edges.get(b.persona) ?? 0) - (edges.get(a.persona) ?? 0) ||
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

function score(task: Task, persona: Persona, { outcomes, now }: History): Score {
  const semantic = semanticScore(task, persona);
  const heuristic = heuristicScore(task, persona);
  const isRelevant = semantic + heuristic > 0;
  const metadata = isRelevant ? metadataScore(task, persona) : 0;
  const memory = isRelevant ? round(memoryBoost(persona.id, outcomes, now)) : 0;
  const archetype = isRelevant ? round(archetypeBoost(persona.id, outcomes, task.type)) : 0;
  const total = round(semantic + heuristic + metadata + memory + archetype);
  const confidence = confidenceOf({ semantic, heuristic, metadata });
  return { persona, semantic, heuristic, metadata, memory, archetype, total, confidence };
}

const tieBreakers = { delivery: termsOf(TIE_BREAKERS.delivery), exploration: termsOf(TIE_BREAKERS.exploration) };

function tieBreak(task: Task, persona: Persona): number {
  const { taskTypes, strengths, description } = profileOf(persona);
  const words = new Set([...[...taskTypes, ...strengths].flatMap((term) => term.words), ...description.concepts]);
  return tieBreakers[task.work].filter((term) => term.words.every((word) => words.has(word))).length;
}

function round(points: number): number {
  return Math.round(points * 100) / 100;
}
