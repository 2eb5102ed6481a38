import type { Persona } from "../roster/persona.ts";
import { profileOf } from "./profile.ts";
import type { Score } from "./ranking.ts";
import type { Task } from "./task.ts";
import { SIGNAL_CONCEPTS } from "./vocabulary.ts";
import { type Term, Wording } from "./wording.ts";

// A claim's strength: all of the files count as much as two subjects named in the title.
const ALL_FILES = 2;
const MAX_NAMED = 2;
const PER_BODY_MENTION = 0.25;
const MAX_BODY_MENTIONS = 3;

/** Claims closer than this are a tie. */
const CLEAR_LEAD = 0.5;

/** A persona's claim to the main deliverable. */
export interface Claim {
  readonly persona: Persona;
  readonly strength: number;
  /** Its primary signal that fits best, if it is not its description that fits. */
  readonly subject: string | undefined;
  /** The title, the files or an issue's body bear it out. Otherwise the persona's subject is a side concern. */
  readonly holds: boolean;
}

/** Everyone's claim, strongest first. Equal claims keep the order of the scores. */
export function claimsOf(task: Task, scores: readonly Score[]): Claim[] {
  const inTitle = scores.flatMap(({ persona }) => task.headline.find(profileOf(persona).owns));
  // The more specific phrase takes its words with it: "SQL injection" is not about SQL.
  const isPartOfAnother = ({ words }: Term): boolean =>
    inTitle.some((other) => other.words.length > words.length && words.every((word) => other.words.includes(word)));
  const subjects = new Set(inTitle.filter((term) => !isPartOfAnother(term)));
  return scores.map((score) => claimOf(task, score, subjects)).sort((a, b) => b.strength - a.strength);
}

/** The owner, or all who are too close to call. */
export function contenders(claims: readonly Claim[]): Claim[] {
  const holding = claims.filter(({ holds }) => holds);
  return holding.filter(({ strength }) => (holding[0]?.strength ?? 0) - strength < CLEAR_LEAD);
}

function claimOf(task: Task, { persona, confidence }: Score, subjects: ReadonlySet<Term>): Claim {
  const { owns, disowns, description, isDescribedOnly } = profileOf(persona);
  const { kind, parts } = task.deliverable;
  if (task.headline.mentions(disowns)) return { persona, strength: 0, subject: undefined, holds: false };

  const shareOf = (terms: readonly Term[]): number =>
    parts.reduce((sum, { about, share }) => sum + (about.mentions(terms) ? share : 0), 0);
  const isAboutKind = isDescribedOnly && kind !== "code" && parts[0]?.about.concepts.some(isIn(description));
  const share = isAboutKind ? 1 : shareOf(owns);

  const titled = owns.filter((term) => subjects.has(term));
  const described = isDescribedOnly ? task.headline.concepts.filter(isIn(description)).length : 0;
  // The title of a change to tests or docs names what they are about, which is not what is delivered.
  const isTitleTelling = kind === "code" || kind === "unknown" || share > 0;
  // One word shared with a description is chance; two are a subject.
  const named = isTitleTelling ? Math.min(Math.max(titled.length, described - 1), MAX_NAMED) : 0;
  const mentioned = kind === "unknown" ? task.wording.find(owns).filter((term) => !task.headline.mentions([term])) : [];

  // A persona lists its more telling signals first: "sessions" says more than "security".
  const inFiles = owns.find((term) => shareOf([term]) > share / 3) ?? owns.find((term) => shareOf([term]) > 0);
  const [inTitle] = titled.toSorted((a, b) => b.words.length - a.words.length);
  return {
    persona,
    strength: ALL_FILES * share + named + PER_BODY_MENTION * Math.min(mentioned.length, MAX_BODY_MENTIONS),
    subject: (inTitle ?? inFiles ?? mentioned[0])?.text,
    holds: named > 0 || ((share > 0.5 || mentioned.length > 1) && confidence !== "LOW"),
  };
}

function isIn(wording: Wording): (concept: string) => boolean {
  return (concept) => wording.concepts.includes(concept);
}

/** Who watches the most important risk that the owner does not cover; else a runner-up; else who the title calls for. */
export function lensFor(task: Task, owner: Persona, claims: readonly Claim[]): Persona | undefined {
  const others = claims.filter(({ persona }) => persona !== owner);
  const covered = [...profileOf(owner).owns, ...profileOf(owner).watches];
  const watcher = (concern: Wording): Claim | undefined =>
    others.find(({ persona }) => concern.mentions(profileOf(persona).watches));

  const risks = task.signals
    .map(({ id }) => new Wording([id, SIGNAL_CONCEPTS[id] ?? ""]))
    .filter((risk) => !risk.mentions(covered));
  return (risks.map(watcher).find(Boolean) ?? others.find(({ holds }) => holds) ?? watcher(task.headline))?.persona;
}
