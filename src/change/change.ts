/** What a plan is made for: a pull request or other diff, or an issue, which has only its text. */
export interface Change {
  readonly kind: "diff" | "issue";
  readonly title: string;
  readonly body: string;
  readonly labels: readonly string[];
  readonly files: readonly ChangedFile[];
  /** GitHub cut the file list short. */
  readonly truncated: boolean;
}

export interface ChangedFile {
  readonly path: string;
  /** The old name of a renamed file. */
  readonly previousPath?: string;
  readonly status: "added" | "modified" | "removed" | "renamed";
  readonly additions: number;
  readonly deletions: number;
  /** Null where the lines are unknown: a binary, or a patch that GitHub withheld. */
  readonly hunks: readonly Hunk[] | null;
}

export interface Hunk {
  /** The enclosing function or section, as git prints it after `@@`. */
  readonly section: string;
  readonly lines: readonly DiffLine[];
}

export interface DiffLine {
  readonly kind: "added" | "removed" | "context";
  readonly text: string;
  /** Its line number: in the old file if it was removed, and otherwise in the new one. */
  readonly number: number;
}

/** Both names of a renamed file, else its one name. */
export function pathsOf(file: ChangedFile): string[] {
  return file.previousPath === undefined ? [file.path] : [file.path, file.previousPath];
}
