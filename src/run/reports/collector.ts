import type { TestResult } from "./test-result.ts";

/** Both are real paths. */
export interface Folders {
  readonly root: string;
  readonly reports: string;
}

/** What is put in place before the command starts, so that a test framework reports. */
export interface Hooks {
  /** Helper scripts, by their path in the report folder. */
  readonly files?: Readonly<Record<string, string>>;
  /** Bash that runs in place of a program on PATH. `$real` is the program, and `$report` a new path in `$reports`. */
  readonly shims?: Readonly<Record<string, string>>;
  /** Variables to set for the command. Each value is a bash word, which keeps the user's own value in it. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Bash that runs before the command. `$reports` is the report folder. */
  readonly setup?: readonly string[];
}

/** The worktree's files. Paths are absolute or from the root, and results are from the root. */
export interface Sources {
  /** Undefined for a path outside the worktree. */
  fromRoot(path: string): string | undefined;
  /** The first of these files that exists, and holds `text` if that is given. */
  find(paths: readonly string[], text?: string): string | undefined;
  list(folder: string, name: RegExp): string[];
}

export type LineParser = (lines: Iterable<string>, sources: Sources) => Iterable<TestResult>;

/** A runner sets this variable for its tests, so that a runner which they start themselves reports nothing. */
export const INSIDE_RUNNER = "SWARMGATE_INSIDE_RUNNER";

/** Where a project usually keeps the commands behind its test command, as bash words. */
export const SCRIPT_FILES = "[Mm]akefile justfile package.json ./*.sh scripts/*.sh";

export const shimFolder = ({ reports }: Folders): string => `${reports}/bin`;

export const joinId = (...parts: readonly (string | undefined)[]): string => parts.filter(Boolean).join(" > ");

/** The failure of a file or package as a whole. */
export function wholeFileFailure(id: string, message: string, file?: string): TestResult {
  return { id, name: id, file, status: "failed", message, wholeFile: true };
}
