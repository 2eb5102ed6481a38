// Which approvals a pull request needs: those of each recipe that something asks for, and of each rule that matches.

import { globMatcher } from "../../config/globs.ts";
import { requiredApprovals } from "../../config/required-approvals.ts";
import type { GateRule } from "../../config/schema.ts";
import { highestRecipe, SIZED_RECIPES, type SizedRecipe } from "../../config/sized-recipes.ts";
import type { EvalContext } from "../context.ts";
import type { RequirementResult } from "../verdict.ts";
import { type ApproverGroup, resolveApprovers } from "./approvers.ts";
import { matchingRules } from "./matching-rules.ts";
import { type Cause, riskCauses } from "./risk-causes.ts";

/** So many approvals from the members of `groups`, and at least one from each group. One approval can serve several. */
export interface Requirement extends Pick<RequirementResult, "kind" | "name" | "why" | "approvals"> {
  readonly groups: readonly ApproverGroup[];
  /** Why some of its approvers could not be looked up. */
  readonly unresolved: readonly string[];
  /** Only the organisation's config can change it. */
  readonly inherited: boolean;
  /** In a repair, admins stand in for the extra approval that an unknown contributor or requester costs. */
  readonly extraApprovalWaived?: boolean;
}

export interface Policy {
  /** The highest recipe comes first. */
  readonly requirements: readonly Requirement[];
  /** The approvers of lower recipes. Their request for changes stands, even where their approval would not count. */
  lowerApprovers(): readonly ApproverGroup[];
  readonly notes: readonly string[];
}

/** @param keepCovered also list a lower recipe that a higher one covers, since a repair may set the higher one aside. */
export function policyFor(context: EvalContext, { keepCovered = false } = {}): Policy {
  const { facts, gate } = context;
  const causes = riskCauses(context);
  const diffRecipe = highestRecipe(causes.filter(({ source }) => source === "diff").map(({ recipe }) => recipe));
  const allAsked = askedRecipes(causes, diffRecipe);
  const asked = keepCovered ? allAsked : withoutCovered(context, allAsked);
  const rules = matchingRules(context, causes);
  const top = highestRecipe(asked.map(({ recipe }) => recipe));

  const recipeRequirements = asked.map(({ recipe, reason }): Requirement => {
    const { approvals, approvers } = requiredApprovals(gate, recipe);
    const resolved = resolveApprovers(facts, approvers);
    return { kind: "recipe", name: recipe, why: reason, approvals, inherited: false, ...resolved };
  });
  const ruleRequirements = rules.map(({ rule, matches }): Requirement => {
    // The diff's recipe, so that no label or title changes whom a rule needs.
    const approvers = rule.approvers.length > 0 ? rule.approvers : requiredApprovals(gate, diffRecipe).approvers;
    return {
      kind: "rule",
      name: rule.name,
      why: [...new Set(matches.map(({ reason }) => reason))].join(", and ") || "it applies to every pull request",
      approvals: rule.approvals,
      inherited: facts.organisationGate?.rules.includes(rule) ?? false,
      ...resolveApprovers(facts, approvers, pathFilter(rule)),
    };
  });

  const needed = requiredApprovals(gate, top).approvals;
  return {
    requirements: [...recipeRequirements, ...ruleRequirements],
    lowerApprovers: () =>
      SIZED_RECIPES.slice(0, SIZED_RECIPES.indexOf(top)).flatMap(
        (recipe) => resolveApprovers(facts, requiredApprovals(gate, recipe).approvers).groups,
      ),
    notes: [
      `The recipe is \`${top}\`, which needs ${needed} ${needed === 1 ? "approval" : "approvals"}.`,
      ...new Set([...asked, ...rules.flatMap(({ matches }) => matches)].flatMap(({ note }) => note ?? [])),
    ],
  };
}

type AskedRecipe = Pick<Cause, "recipe" | "reason" | "note">;

/**
 * Highest first. A label or text only adds to what the diff needs: if Alice labels a plain change `security`, it needs
 * the approvers of `full` and still those of `pair`.
 */
function askedRecipes(causes: readonly Cause[], diffRecipe: SizedRecipe): AskedRecipe[] {
  // A signal such as `ui` has the recipe `pair`, which means that it asks for nothing.
  const asking = causes.filter(({ recipe, source }) => recipe !== "pair" || source === "label");
  const plain: AskedRecipe[] = diffRecipe === "pair" ? [{ recipe: "pair", reason: "the diff asks for no more" }] : [];
  return SIZED_RECIPES.toReversed().flatMap(
    (recipe) => [...plain, ...asking].find((cause) => cause.recipe === recipe) ?? [],
  );
}

/** A higher recipe needs at least as many approvals, so it covers a lower one that has the same approvers, or none. */
function withoutCovered({ gate }: EvalContext, asked: readonly AskedRecipe[]): AskedRecipe[] {
  const approversOf = ({ recipe }: AskedRecipe): string => requiredApprovals(gate, recipe).approvers.join();
  return asked.filter(
    (lower, index) => !asked.slice(0, index).some((higher) => ["", approversOf(higher)].includes(approversOf(lower))),
  );
}

/** In a rule with `paths`, `codeowners` means the owners of those paths. */
function pathFilter({ when, approvers }: GateRule): ((path: string) => boolean) | undefined {
  return when.paths.length > 0 && approvers.length > 0 ? globMatcher(when.paths) : undefined;
}
