import type { Persona } from "../roster/persona.ts";
import { JOB_TITLES } from "./vocabulary.ts";
import { type Term, termsOf, Wording } from "./wording.ts";

/** A persona's front matter, prepared for matching. */
interface Profile {
  readonly taskTypes: readonly Term[];
  /** The task types again, to be searched. */
  readonly subjects: Wording;
  readonly description: Wording;
  readonly stack: readonly Term[];
  readonly strengths: readonly Term[];
  readonly owns: readonly Term[];
  readonly disowns: readonly Term[];
  readonly watches: readonly Term[];
  /** For a repository's persona, whose lists were not written for this matching: all the words that describe it. */
  readonly keywords: ReadonlySet<string>;
  /** It lists neither task types nor primary signals, as a Copilot agent does not. */
  readonly isDescribedOnly: boolean;
}

const MAX_SIGNAL = 300;
/** "invoices and refunds" is a list, not a sentence. */
const MAX_LIST_WORDS = 3;
const LEAD_IN = /^[^,]{1,60}? (?:is|are|needs|requires|has|depends on) (?:only |mainly |material )?(?:an? |the )?/;

const profiles = new WeakMap<Persona, Profile>();

export function profileOf(persona: Persona): Profile {
  const profile = profiles.get(persona) ?? readProfile(persona);
  profiles.set(persona, profile);
  return profile;
}

/** Missing lists are filled from the others, or from the id: `terraform-expert` is about Terraform. */
function readProfile(persona: Persona): Profile {
  const { task_types } = persona;
  const primary = persona.primary_signals && phrasesOf(persona.primary_signals);
  const subject = persona.id.split("-").filter((word) => !JOB_TITLES.includes(word));
  const taskTypes = [task_types, primary].find((list) => list?.length) ?? [subject.join(" ")];
  const description = new Wording([persona.description]);
  const hasKeywords = persona.isOwn && primary?.length !== 0;
  return {
    taskTypes: termsOf(taskTypes),
    subjects: new Wording(taskTypes),
    description,
    stack: termsOf([...persona.languages, ...persona.frameworks]),
    strengths: termsOf([...persona.artifact_types, ...persona.review_strengths]),
    owns: termsOf(primary?.filter((phrase) => standsAlone(phrase, persona)) ?? taskTypes),
    disowns: termsOf(phrasesOf(persona.negative_signals)),
    watches: termsOf(phrasesOf(persona.secondary_lens_signals)),
    keywords: new Set(hasKeywords ? [...description.concepts, ...new Wording(primary ?? taskTypes).concepts] : []),
    isDescribedOnly: task_types.length === 0 && primary === undefined,
  };
}

/** A catalog writes its signals as sentences: "the main problem is flaky tests, CI signal or test data". */
function phrasesOf(signals: readonly string[]): string[] {
  return signals.flatMap((signal) => {
    const parts = signal
      .slice(0, MAX_SIGNAL)
      .replace(LEAD_IN, "")
      .split(/[,;]|\s(?:or|and)\s/);
    if (parts.length === 1) return parts;
    return parts.map((part) => part.trim()).filter((part) => new Wording([part]).concepts.length > 0);
  });
}

/** One plain word cut from a sentence, as "caching" is from a mobile engineer's, has lost what it was about. A name has not. */
function standsAlone(phrase: string, { primary_signals = [] }: Persona): boolean {
  const isListed = (signal: string): boolean => signal.split(" ").length <= MAX_LIST_WORDS && signal.includes(phrase);
  return /[\s\p{Lu}-]/u.test(phrase) || primary_signals.some(isListed);
}
