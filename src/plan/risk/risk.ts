import type { SizedRecipe } from "../../config/sized-recipes.ts";
import type { SignalId } from "./signals/index.ts";

export interface Signal {
  readonly id: SignalId;
  /** The evidence, most telling first. Empty for an issue. */
  readonly files: readonly string[];
  /** A short phrase of ours that reads after the first file's name or alone, such as "changes token checks". */
  readonly reason: string;
}

export interface Risk {
  readonly score: number;
  readonly level: "low" | "medium" | "high";
  /** Most important first. */
  readonly signals: readonly Signal[];
}

export interface Assessment {
  readonly recipe: SizedRecipe;
  /** Why this recipe, as plain sentences. They may quote paths and labels, which are untrusted. */
  readonly reasons: readonly string[];
  readonly risk: Risk;
}
