import type { SizedRecipe } from "../../config/sized-recipes.ts";
import type { ScannedFile } from "./scanned-file.ts";

/** Everything about one signal: what raises it, what it asks for, how it is shown and how it affects routing. */
export interface SignalRule {
  /** Its name for people, such as "Public API". */
  readonly name: string;
  /** The lowest recipe that a change with this signal gets. `pair` is the lowest of all, so it raises nothing. */
  readonly recipe: SizedRecipe;
  /** What it adds to the risk score. */
  readonly points: number;
  /** Looks for the signal in the changed files. */
  readonly find: (files: readonly ScannedFile[]) => Evidence | undefined;
  /** Raises the signal from the title or description, if `find` found nothing. */
  readonly textPatterns?: TextPatterns;
  /** How the plan comment and the terminal list it. */
  readonly comment?: {
    /**
     * Signals that ask for more than `pair` are always listed first. The others are sorted by this number, lowest
     * first, and those without one come last.
     */
    readonly order?: number;
    /** At low risk, it appears only in the comment's folded table. */
    readonly isFoldedAtLowRisk?: boolean;
    /** Its reason already covers all its files, so "(+3 more files)" is not added. */
    readonly describesWholeChange?: boolean;
  };
  /** Unset for a signal such as `size`, which says nothing about what the change is about. */
  readonly routing?: {
    /** The word that is matched against the personas' task types and signals. */
    readonly concept: string;
    /** A persona that specialises in this risk owns a change if it matches a quarter of the changed lines, instead of half. */
    readonly isCritical?: boolean;
  };
}

/** Why a signal is raised. */
export interface Evidence {
  /** The files that raise it, the most relevant first. Empty for an issue. */
  readonly files: readonly string[];
  /** A phrase that follows the first file's name, such as "changes token checks". It never quotes the diff. */
  readonly reason: string;
}

/** The patterns by which a change's title or description raises a signal. */
export interface TextPatterns {
  readonly reason: string;
  /** States the risk outright, such as `fix(security):`. It counts in any title, and in an issue's body. */
  readonly states: RegExp;
  /** Only names the topic, such as "password". It counts only in an issue's title, since a diff is better evidence. */
  readonly suggests?: RegExp;
  /**
   * Matches a line of a pull request's description, such as `BREAKING CHANGE:`. The other patterns are not applied
   * there, because descriptions quote templates and other projects' release notes.
   */
  readonly footer?: RegExp;
}
