import { SIGNAL_RULES } from "../risk/signals/index.ts";
import type { Persona } from "../roster/persona.ts";
import { profileOf } from "./profile.ts";
import type { Score } from "./ranking.ts";
import type { Task } from "./task.ts";
import { TELLING_WORDS } from "./vocabulary.ts";
import { meaningOf, type Term, Wording } from "./wording.ts";

// A claim's strength: all of the files count as much as two subjects named in the title.
const ALL_FILES = 2;
const MAX_NAMED = 2;
const PER_BODY_MENTION = 0.25;
const MAX_BODY_MENTIONS = 3;

/** The share of the lines that makes an owner. A smaller one will do for a risk that calls for the `full` recipe. */
const MAIN_SHARE = 0.5;
const GRAVE_SHARE = 0.25;
/** For a persona whose description, but not its name, speaks of tests or docs. */
const DESCRIBED_SHARE = 0.6;

/** Claims closer than this are a tie. */
const CLEAR_LEAD = 0.5;

const telling = new Wording(TELLING_WORDS);

/** A persona's claim to the main deliverable. */
export interface Claim {
  readonly persona: Persona;
  readonly score: Score;
  readonly strength: number;
  /** Its primary signal that fits best, if it is not its description that fits. */
  readonly subject: string | undefined;
  /** The title, the files or an issue's body bear it out. Otherwise the persona's subject is a side concern. */
  readonly holds: boolean;
  /** One of its negative signals is in the title. */
  readonly isDisowned: boolean;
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

function claimOf(task: Task, score: Score, subjects: ReadonlySet<Term>): Claim {
  const { persona, confidence } = score;
  const { owns, disowns, description, isDescribedOnly, keywords } = profileOf(persona);
  const { kind, parts } = task.deliverable;
  if (task.headline.mentions(disowns)) {
    return { persona, score, strength: 0, subject: undefined, holds: false, isDisowned: true };
  }

  const shareOf = (terms: readonly Term[]): number =>
    parts.reduce((sum, { about, share }) => sum + (about.mentions(terms) ? share : 0), 0);
  const isAboutKind = isDescribedOnly && kind !== "code" && parts[0]?.about.concepts.some(isIn(description));
  const share = Math.max(shareOf(owns), isAboutKind ? DESCRIBED_SHARE : 0);

  const titled = owns.filter((term) => subjects.has(term));
  const shared = task.headline.concepts.filter((concept) => keywords.has(concept));
  const described = shared.length + (shared.some(isIn(telling)) ? 1 : 0);
  // The title of a change to tests or docs names what they are about, which is not what is delivered.
  const isTitleTelling = kind === "code" || kind === "unknown" || share > 0;
  // One word shared with a description is chance; two are a subject.
  const named = isTitleTelling ? Math.min(Math.max(titled.length, described - 1), MAX_NAMED) : 0;
  const mentioned = kind === "unknown" ? task.wording.find(owns).filter((term) => !task.headline.mentions([term])) : [];

  const isAtStake = task.signals.some(({ id }) => {
    const { routing } = SIGNAL_RULES[id];
    return routing?.isCritical && new Wording([routing.concept]).mentions(owns);
  });

  // A persona lists its more telling signals first: "sessions" says more than "security".
  const present = share > 0 ? owns.filter((term) => shareOf([term]) > 0) : [];
  const inFiles = present.find((term) => shareOf([term]) > share / 3) ?? present[0];
  const [inTitle] = titled.toSorted((a, b) => b.words.length - a.words.length);
  const subject = inTitle ?? inFiles ?? mentioned[0];
  return {
    persona,
    score,
    isDisowned: false,
    strength: ALL_FILES * share + named + PER_BODY_MENTION * Math.min(mentioned.length, MAX_BODY_MENTIONS),
    subject: subject && (persona.isOwn ? meaningOf(subject) : subject.text),
    holds:
      named > 0 || ((share > (isAtStake ? GRAVE_SHARE : MAIN_SHARE) || mentioned.length > 1) && confidence !== "LOW"),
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
    .map(({ id }) => new Wording([id, SIGNAL_RULES[id].routing?.concept ?? ""]))
    .filter((risk) => !risk.mentions(covered));
  // A second writer or tester would look at the same thing again.
  const hasSides = task.deliverable.kind === "code" || task.deliverable.kind === "unknown";
  const runnerUp = others.find(({ holds }) => holds && hasSides);
  return (risks.map(watcher).find(Boolean) ?? runnerUp ?? watcher(task.headline))?.persona;
}
