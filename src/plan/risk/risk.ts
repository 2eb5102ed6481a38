import type { SizedRecipe } from "../../config/sized-recipes.ts";
import type { Evidence } from "./signal-rule.ts";
import type { SignalId } from "./signals/index.ts";

/** A signal that a change has raised. */
export interface Signal extends Evidence {
  readonly id: SignalId;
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
