import type { ScannedFile } from "./scanned-file.ts";

/** One signal: what raises it, how it is shown and how it affects routing. */
export interface SignalRule {
  /** Its name for people, such as "Public API". */
  readonly name: string;
  /** What it adds to the risk score. */
  readonly points: number;
  /** Looks for the signal in the changed files. */
  readonly find: (files: readonly ScannedFile[]) => Evidence | undefined;
  /** Raises the signal from the title or description, if `find` found nothing. */
  readonly textPatterns?: TextPatterns;
  /**
   * How the plan comment and the terminal list it. A signal is listed if it asks for more than `pair`, or if its evidence
   * is notable. Otherwise it appears only in the comment's folded table.
   */
  readonly comment?: {
    /** It is listed too once something else has raised the risk. */
    readonly isListedAboveLowRisk?: boolean;
    /** Its reason already covers all its files, so "(+3 more files)" is not added, and no line is shown. */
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
  /** The lines that show it, at most one a file, and only where the reason is true of them. Empty for a title or a size. */
  readonly lines: readonly EvidenceLine[];
  /** A reviewer wants to see this even in a low-risk change, and even though its signal asks for no recipe. */
  readonly isNotable?: boolean;
}

export interface EvidenceLine {
  readonly file: string;
  /** In the new file or, if `removed`, in the old one. */
  readonly line: number;
  /** Untrusted. It is shortened, and holds no secret that Swarmgate recognises. */
  readonly text: string;
  readonly removed?: true;
  /** The name that the file had, if the line is removed and the file renamed. */
  readonly old_file?: string;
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
