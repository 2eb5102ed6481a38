import { stemmer } from "stemmer";
import { eng } from "stopword/dist/stopword.esm.mjs";
import { FILLER, SYNONYMS, UNSTEMMED } from "./vocabulary.ts";

/** Anything longer is a hash or a blob, and the stemmer's patterns are not linear on it. */
const MAX_WORD = 40;

const unstemmed = new Map(UNSTEMMED.flatMap((forms) => forms.map((form) => [form, forms[0]] as const)));

function stems(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+(?:\+\+|#(?!\w))?/gu) ?? [];
  return words.filter((word) => word.length <= MAX_WORD).map((word) => unstemmed.get(word) ?? stemmer(word));
}

const stopWords = new Set([...eng, ...FILLER].flatMap(stems));
const synonyms = new Map(
  Object.entries(SYNONYMS).flatMap(([concept, others]) =>
    [concept, ...others].map((phrase) => [stems(phrase).join(" "), stems(concept)] as const),
  ),
);
const longestSynonym = Math.max(...[...synonyms.keys()].map((phrase) => phrase.split(" ").length));

/** Stems the words and replaces synonyms. Changes and personas are both normalised, so either may use any spelling. */
function normalizeWords(text: string): string[] {
  const source = stems(text);
  const words: string[] = [];
  for (let at = 0; at < source.length; ) {
    let length = longestSynonym;
    while (length > 1 && !synonyms.has(source.slice(at, at + length).join(" "))) length--;
    const phrase = source.slice(at, at + length);
    words.push(...(synonyms.get(phrase.join(" ")) ?? phrase));
    at += length;
  }
  // Drops repeats: both words of "conversion funnel" become "growth", which should count once.
  return words.filter((word, at) => word !== words[at - 1]);
}

const conceptNames = new Map(Object.keys(SYNONYMS).map((concept) => [normalizeWords(concept).join(" "), concept]));

/** The concept behind a term. "readme" matches any documentation, so a reason should say "documentation". */
export function conceptName({ text, words }: Term): string {
  return conceptNames.get(words.join(" ")) ?? text;
}

/** A word or phrase to look for, such as one of a persona's task types. */
export interface Term {
  readonly text: string;
  readonly words: readonly string[];
  /** The words with a space on each side, as they appear in a `SearchableText`. */
  readonly needle: string;
}

export function toTerms(texts: readonly string[]): Term[] {
  return texts.flatMap((text) => {
    const words = normalizeWords(text);
    return words.length > 0 ? { text, words, needle: ` ${words.join(" ")} ` } : [];
  });
}

/** Text prepared for matching by whole words. A phrase never spans two of its parts. */
export class SearchableText {
  /** Its distinct words, without stop words. */
  readonly concepts: readonly string[];
  readonly #line: string;

  constructor(parts: readonly string[]) {
    const sequences = parts.map(normalizeWords);
    this.concepts = [...new Set(sequences.flat())].filter((word) => !stopWords.has(word) && !/^(.|\d+)$/.test(word));
    this.#line = sequences.map((words) => ` ${words.join(" ")} `).join("|");
  }

  /** Where the term first occurs, or -1. */
  position({ needle }: Term): number {
    return this.#line.indexOf(needle);
  }

  /** The terms that occur, counting synonyms once. */
  find(terms: readonly Term[]): Term[] {
    const found = terms.filter((term) => this.position(term) >= 0);
    return [...new Map(found.map((term) => [term.needle, term])).values()];
  }

  mentions(terms: readonly Term[]): boolean {
    return terms.some((term) => this.position(term) >= 0);
  }
}
