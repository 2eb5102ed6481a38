import type { SignalId } from "../../config/signal-ids.ts";
import type { SizedRecipe } from "../../config/sized-recipes.ts";
import type { MinimumRecipe } from "./minimum-recipes.ts";
import type { Evidence } from "./signal-rule.ts";

/** A signal that a change has raised. */
export interface Signal extends Evidence {
  readonly id: SignalId;
  /** The recipe that it asks for in this repository. */
  readonly recipe: SizedRecipe;
}

/** A signal, a safeguard or a rule of `risk.rules`, with the recipe that it asks for. */
export interface RiskCause extends MinimumRecipe {
  readonly signal?: Signal;
  /** A repository raised it above its organisation's settings, so its approvers replace no others. */
  readonly onlyAdds?: boolean;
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
