import type { Persona } from "../roster/persona.ts";
import { SearchableText, type Term, toTerms } from "./searchable-text.ts";
import { JOB_TITLES } from "./vocabulary.ts";

/** A persona's front matter, prepared for matching. */
interface PersonaProfile {
  readonly taskTypes: readonly Term[];
  /** The task types as text, in which a team pattern looks for its kinds of specialist. */
  readonly taskTypeText: SearchableText;
  readonly description: SearchableText;
  readonly stack: readonly Term[];
  readonly strengths: readonly Term[];
  readonly primarySignals: readonly Term[];
  readonly negativeSignals: readonly Term[];
  readonly lensSignals: readonly Term[];
  /**
   * Every word that describes a custom persona, whose lists may have been written for another tool. Empty for built-in
   * personas.
   */
  readonly keywords: ReadonlySet<string>;
  /** It has a description, but no task types or primary signals. Copilot agents are like this. */
  readonly isDescribedOnly: boolean;
}

const MAX_SIGNAL = 300;
/** A signal of up to this many words, such as "invoices and refunds", is a list and not a sentence. */
const MAX_LIST_WORDS = 3;
const LEAD_IN = /^[^,]{1,60}? (?:is|are|needs|requires|has|depends on) (?:only |mainly |material )?(?:an? |the )?/;

const profiles = new WeakMap<Persona, PersonaProfile>();

export function profilePersona(persona: Persona): PersonaProfile {
  const profile = profiles.get(persona) ?? buildProfile(persona);
  profiles.set(persona, profile);
  return profile;
}

/** Missing lists are filled from the others, or from the id: `terraform-expert` is about Terraform. */
function buildProfile(persona: Persona): PersonaProfile {
  const { task_types } = persona;
  const primary = persona.primary_signals && splitSignals(persona.primary_signals);
  const subject = persona.id.split("-").filter((word) => !JOB_TITLES.includes(word));
  const taskTypes = [task_types, primary].find((list) => list?.length) ?? [subject.join(" ")];
  const description = new SearchableText([persona.description]);
  const hasKeywords = persona.isCustom && primary?.length !== 0;
  return {
    taskTypes: toTerms(taskTypes),
    taskTypeText: new SearchableText(taskTypes),
    description,
    stack: toTerms([...persona.languages, ...persona.frameworks]),
    strengths: toTerms([...persona.artifact_types, ...persona.review_strengths]),
    primarySignals: toTerms(primary?.filter((phrase) => isSpecificEnough(phrase, persona)) ?? taskTypes),
    negativeSignals: toTerms(splitSignals(persona.negative_signals)),
    lensSignals: toTerms(splitSignals(persona.secondary_lens_signals)),
    keywords: new Set(
      hasKeywords ? [...description.concepts, ...new SearchableText(primary ?? taskTypes).concepts] : [],
    ),
    isDescribedOnly: task_types.length === 0 && primary === undefined,
  };
}

/** Splits signals that are written as sentences, such as "the main problem is flaky tests, CI signal or test data". */
function splitSignals(signals: readonly string[]): string[] {
  return signals.flatMap((signal) => {
    const parts = signal
      .slice(0, MAX_SIGNAL)
      .replace(LEAD_IN, "")
      .split(/[,;]|\s(?:or|and)\s/);
    if (parts.length === 1) return parts;
    return parts.map((part) => part.trim()).filter((part) => new SearchableText([part]).concepts.length > 0);
  });
}

/**
 * A single common word cut from a sentence has lost its context: "caching" from a mobile engineer's signal does not
 * mean all caching. Phrases and proper names keep their meaning.
 */
function isSpecificEnough(phrase: string, { primary_signals = [] }: Persona): boolean {
  const isListed = (signal: string): boolean => signal.split(" ").length <= MAX_LIST_WORDS && signal.includes(phrase);
  return /[\s\p{Lu}-]/u.test(phrase) || primary_signals.some(isListed);
}
