import type { SizedRecipe } from "../../config/sized-recipes.ts";
import type { Signal } from "./risk.ts";
import type { ScannedFile } from "./scanned-file.ts";

export type Finding = Omit<Signal, "id">;

/** How a change's own words raise a signal. */
export interface Wording {
  readonly reason: string;
  /** An outright statement, in a title or in a line of an issue. */
  readonly states: RegExp;
  /** The subject in general. It counts only in an issue's title: a diff shows better what a change is about. */
  readonly suggests?: RegExp;
  /** A line of a pull request's description. Most are not read, since they quote templates and others' release notes. */
  readonly footer?: RegExp;
}

export interface SignalRule {
  /** The least recipe for a change that raises this signal. */
  readonly recipe: SizedRecipe;
  /** What it adds to the score. */
  readonly points: number;
  readonly find: (files: readonly ScannedFile[]) => Finding | undefined;
  readonly wording?: Wording;
}
