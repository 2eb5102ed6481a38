import { personaKey } from "../roster/find-persona.ts";
import type { Persona } from "../roster/persona.ts";
import { type Documents, instructions, type Passage, passages } from "./documents.ts";
import type { Claim } from "./ownership.ts";
import { profileOf } from "./profile.ts";
import type { Task } from "./task.ts";
import { Wording } from "./wording.ts";

/** Leads smaller than these are chance. */
const MEMORY_LEAD = 1;
const SCORE_LEAD = 4;

/** Who comes out ahead, and a clause that says why. */
export interface Finding {
  readonly claim: Claim;
  readonly because: string;
}

/** One way to tell equal claims apart. */
export type Witness = (tied: readonly Claim[]) => Finding | undefined;

export const memory: Witness = (tied) => {
  const claim = leader(
    tied,
    ({ score }) => score.memory + score.archetype,
    (next) => next + MEMORY_LEAD,
  );
  return claim && { claim, because: "it has the better record here" };
};

/** How well the personas' own lists fit everything that is known of the change, its body and its stack included. */
export const signals: Witness = (tied) => {
  const claim = leader(
    tied,
    ({ score }) => score.semantic + score.heuristic + score.metadata,
    (next) => next + SCORE_LEAD,
  );
  return claim && { claim, because: "it fits the rest of the change best" };
};

/** The first document that names just one of them, or that speaks of one's subjects twice as much. */
export function projectDocuments(read: Documents, task: Task): Witness {
  return (tied) => {
    for (const passage of passages(read, task.deliverable.mainFile)) {
      const [named, other] = tied.filter(({ persona }) => names(passage, persona));
      if (named && !other) return { claim: named, because: `it is named in ${passage.source}` };

      const wording = new Wording(passage.sentences);
      const subjects = ({ persona }: Claim): number => wording.find(profileOf(persona).owns).length;
      const claim = leader(tied, subjects, (next) => Math.max(1, 2 * next));
      if (claim) return { claim, because: `its subject leads in ${passage.source}` };
    }
    return undefined;
  };
}

/**
 * For a change that nobody owns: a repository's own persona that has some bearing on it, and is the only one of them
 * that the nearest instructions name. With no such persona, nothing is read.
 */
export function appointed(read: Documents, task: Task, claims: readonly Claim[]): Finding | undefined {
  const own = claims.filter(({ persona }) => persona.isOwn);
  const isPlausible = ({ score, isDisowned }: Claim): boolean => score.confidence !== "LOW" && !isDisowned;
  if (!own.some(isPlausible)) return undefined;
  for (const passage of instructions(read, task.deliverable.mainFile)) {
    const [claim, other] = own.filter(({ persona }) => names(passage, persona));
    if (claim && !other && isPlausible(claim)) return { claim, because: `it is named in ${passage.source}` };
  }
  return undefined;
}

/** A name of one word, such as "reviewer", is plain English unless it is marked as a persona's. */
function names(passage: Passage, { id, name, aliases }: Persona): boolean {
  const text = passage.sentences.map((sentence) => `-${personaKey(sentence)}-`).join("|");
  return [id, name, ...aliases]
    .map(personaKey)
    .flatMap((key) => (key.includes("-") ? [key] : [`persona-${key}`, `${key}-persona`, `${key}-agent`]))
    .some((form) => text.includes(`-${form}-`));
}

/** The claim with most points, if they reach what the runner-up's points require. */
function leader(
  claims: readonly Claim[],
  pointsOf: (claim: Claim) => number,
  needed: (runnerUp: number) => number,
): Claim | undefined {
  const [first, second] = claims
    .map((claim) => ({ claim, points: pointsOf(claim) }))
    .sort((a, b) => b.points - a.points);
  return first && first.points >= needed(second?.points ?? 0) ? first.claim : undefined;
}
