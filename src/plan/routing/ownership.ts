import { isUi } from "../../change/file-kind.ts";
import type { SignalId } from "../../config/signal-ids.ts";
import type { Signal } from "../risk/risk.ts";
import { SIGNAL_RULES } from "../risk/signals/index.ts";
import type { Persona } from "../roster/persona.ts";
import type { ChangeProfile } from "./change-profile.ts";
import { MAIN_SHARE } from "./deliverable.ts";
import { profilePersona } from "./persona-profile.ts";
import type { Score } from "./ranking.ts";
import { conceptName, SearchableText, type Term } from "./searchable-text.ts";
import { SPECIALISM_WORDS } from "./vocabulary.ts";

// A match's strength comes from the files, the title and an issue's body. Matching all files counts as much as two
// subjects in the title.
const STRENGTH_OF_ALL_FILES = 2;
const MAX_TITLE_STRENGTH = 2;
const STRENGTH_PER_BODY_MENTION = 0.25;
const MAX_BODY_MENTIONS = 3;

/** Added when the title names a critical risk that the diff has too. It outweighs the files of any other field. */
const STRENGTH_OF_CONFIRMED_RISK = 1.5;

/** A persona must match `MAIN_SHARE` of the changed lines to own a change, or only this much for a critical risk. */
const CRITICAL_OWNER_SHARE = 0.25;
/** The fraction given to a persona whose description, but not its name, mentions the tests or docs that changed. */
const DESCRIBED_SHARE = 0.6;

/** Matches whose strengths differ by less than this are tied. */
const CLEAR_LEAD = 0.5;

/**
 * Words of these fields have everyday meanings too, such as "session" and "layout". Work in them raises the signal, so
 * in a change to source code the words count only with it.
 */
const FIELDS_WITH_A_SIGNAL: readonly SignalId[] = ["security", "ui"];

const specialismWords = new SearchableText(SPECIALISM_WORDS);

/** How well a persona's specialism matches the main deliverable. */
export interface PersonaMatch {
  readonly persona: Persona;
  readonly score: Score;
  readonly strength: number;
  /** The primary signal that fits best. Undefined if only the persona's description fits. */
  readonly subject: string | undefined;
  /** Whether the title, the files or an issue's body match enough for the persona to own the change. */
  readonly qualifies: boolean;
  /** One of its negative signals is in the title. */
  readonly isRuledOut: boolean;
}

/** Every persona's match, strongest first. Equal ones keep the order of the scores. */
export function matchPersonas(profile: ChangeProfile, scores: readonly Score[]): PersonaMatch[] {
  const inTitle = scores.flatMap(({ persona }) => profile.headline.find(profilePersona(persona).primarySignals));
  // A term inside a longer matching term does not count: a title with "SQL injection" is not about SQL.
  const isPartOfAnother = ({ words }: Term): boolean =>
    inTitle.some((other) => other.words.length > words.length && words.every((word) => other.words.includes(word)));
  const titleSubjects = new Set(inTitle.filter((term) => !isPartOfAnother(term)));
  return scores.map((score) => matchPersona(profile, score, titleSubjects)).sort((a, b) => b.strength - a.strength);
}

/** The one match that clearly leads, or all that are tied for the lead. Empty if none qualifies. */
export function strongestMatches(matches: readonly PersonaMatch[]): PersonaMatch[] {
  const qualified = matches.filter(({ qualifies }) => qualifies);
  return qualified.filter(({ strength }) => (qualified[0]?.strength ?? 0) - strength < CLEAR_LEAD);
}

function matchPersona(profile: ChangeProfile, score: Score, titleSubjects: ReadonlySet<Term>): PersonaMatch {
  const { persona, confidence } = score;
  const { primarySignals, negativeSignals, description, isDescribedOnly, keywords } = profilePersona(persona);
  const { kind, parts } = profile.deliverable;
  const isRuledOut = profile.headline.mentions(negativeSignals);
  const covers = (id: SignalId): boolean =>
    new SearchableText([SIGNAL_RULES[id].routing?.concept ?? ""]).mentions(primarySignals);
  const lacksItsSignal =
    profile.deliverable.hasSource &&
    !persona.isCustom &&
    FIELDS_WITH_A_SIGNAL.some(
      (field) => covers(field) && !profile.signals.some((signal) => signal.id === field && isBorneOut(signal)),
    );
  if (isRuledOut || lacksItsSignal) {
    return { persona, score, strength: 0, subject: undefined, qualifies: false, isRuledOut };
  }

  const shareOf = (terms: readonly Term[]): number =>
    parts.reduce((sum, { topics, share }) => sum + (topics.mentions(terms) ? share : 0), 0);
  const isAboutKind = isDescribedOnly && kind !== "code" && parts[0]?.topics.concepts.some(isIn(description));
  const share = Math.max(shareOf(primarySignals), isAboutKind ? DESCRIBED_SHARE : 0);

  const titleTerms = primarySignals.filter((term) => titleSubjects.has(term));
  const sharedWords = profile.headline.concepts.filter((concept) => keywords.has(concept));
  const descriptionHits = sharedWords.length + (sharedWords.some(isIn(specialismWords)) ? 1 : 0);
  // For tests or docs, the title names the feature that they cover. "Test password expiry" is no work for a security
  // engineer.
  const isTitleRelevant = kind === "code" || kind === "unknown" || share > 0;
  // One word in common with a description may be chance, so only the second and later ones count.
  const titleStrength = isTitleRelevant
    ? Math.min(Math.max(titleTerms.length, descriptionHits - 1), MAX_TITLE_STRENGTH)
    : 0;
  const bodyTerms =
    kind === "unknown"
      ? profile.fullText.find(primarySignals).filter((term) => !profile.headline.mentions([term]))
      : [];

  const coversCriticalRisk = profile.signals.some(({ id }) => SIGNAL_RULES[id].routing?.isCritical && covers(id));
  const isConfirmed = coversCriticalRisk && kind === "code" && titleTerms.length > 0;

  // A persona lists its more specific signals first, and "sessions" makes a better reason than "security".
  const present = share > 0 ? primarySignals.filter((term) => shareOf([term]) > 0) : [];
  const inFiles = present.find((term) => shareOf([term]) > share / 3) ?? present[0];
  const [inTitle] = titleTerms.toSorted((a, b) => b.words.length - a.words.length);
  const subject = inTitle ?? inFiles ?? bodyTerms[0];
  return {
    persona,
    score,
    isRuledOut: false,
    strength:
      STRENGTH_OF_ALL_FILES * share +
      titleStrength +
      (isConfirmed ? STRENGTH_OF_CONFIRMED_RISK : 0) +
      STRENGTH_PER_BODY_MENTION * Math.min(bodyTerms.length, MAX_BODY_MENTIONS),
    subject: subject && (persona.isCustom ? conceptName(subject) : subject.text),
    qualifies:
      titleStrength > 0 ||
      ((share > (coversCriticalRisk ? CRITICAL_OWNER_SHARE : MAIN_SHARE) || bodyTerms.length > 1) &&
        confidence !== "LOW"),
  };
}

/** A title such as `fix(ui):` raises a signal by itself. That is evidence only if it raises the recipe too. */
function isBorneOut({ recipe, files, lines }: Signal): boolean {
  return recipe !== "pair" || lines.length > 0 || files.some(isUi);
}

function isIn(text: SearchableText): (concept: string) => boolean {
  return (concept) => text.concepts.includes(concept);
}

/**
 * Picks the persona whose view is added to the review. In order of preference: one that covers the most important risk
 * outside the owner's field, the runner-up, or one whose lens signals are in the title.
 */
export function chooseLens(
  profile: ChangeProfile,
  owner: Persona,
  matches: readonly PersonaMatch[],
): Persona | undefined {
  const others = matches.filter(({ persona }) => persona !== owner);
  const covered = [...profilePersona(owner).primarySignals, ...profilePersona(owner).lensSignals];
  const lensMatch = (concern: SearchableText): PersonaMatch | undefined =>
    others.find(({ persona }) => concern.mentions(profilePersona(persona).lensSignals));

  const risks = profile.signals
    .map(({ id }) => new SearchableText([id, SIGNAL_RULES[id].routing?.concept ?? ""]))
    .filter((risk) => !risk.mentions(covered));
  // For docs or tests, the runner-up is another writer or tester, and the title names only the feature that they cover.
  const isCode = profile.deliverable.kind === "code" || profile.deliverable.kind === "unknown";
  const fallback = isCode ? (others.find(({ qualifies }) => qualifies) ?? lensMatch(profile.headline)) : undefined;
  return (risks.map(lensMatch).find(Boolean) ?? fallback)?.persona;
}
