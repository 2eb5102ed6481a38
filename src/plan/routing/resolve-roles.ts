import type { SignalId } from "../../config/signal-ids.ts";
import type { Conditional, Recipe, Role } from "../roster/recipe.ts";
import type { Duty, Policy } from "../roster/roles.ts";

const PURPOSE: Readonly<Record<Duty, string>> = {
  document: "writes what later roles work from",
  plan: "writes the task contract",
  test: "writes the tests first",
  build: "builds the change",
  fix: "takes over failed tasks",
  check: "checks the change",
  integrate: "checks the whole and hands it to a human",
};

/** More specific purposes, by what a role produces. The first match wins. */
const PURPOSE_BY_PRODUCT: readonly (readonly [Duty, RegExp, string])[] = [
  ["check", /refactor/, "simplifies the change, within its diff"],
  ["check", /\bqa\b/, "tries the change out and adds missing tests"],
  ["check", /validat/, "holds the result against the acceptance criteria"],
  ["build", /design/, "finishes the interface"],
];

/** A role of a recipe, with the persona that fills it for this change. */
export interface ResolvedRole {
  readonly role: string;
  readonly persona: string;
  readonly policy: Policy;
  readonly model_profile: string;
  readonly checklist?: string;
  /** A specialist whose prompt is added to the persona's. */
  readonly backed_by?: string;
  readonly why: string;
}

/** The roles that these signals call for, in working order. */
export function resolveRoles(recipe: Recipe, signals: readonly SignalId[]): ResolvedRole[] {
  const raised = ({ when }: Conditional): SignalId[] => when.filter((id) => signals.includes(id));
  const applies = (conditional: Conditional): boolean =>
    conditional.when.length === 0 || raised(conditional).length > 0;
  const riskSuffix = (conditional: Conditional): string =>
    conditional.when.length > 0 ? ` for ${raised(conditional).join(" and ")} risk` : "";

  return recipe.roles.filter(applies).map((role: Role): ResolvedRole => {
    const variant = role.variants.find(applies);
    const backer = role.backed_by.find(applies);
    const trigger = variant?.when.length ? variant : role;
    const purpose = purposeOf(role) + riskSuffix(trigger);
    return {
      role: role.name,
      persona: variant?.persona ?? role.persona,
      policy: role.policy,
      model_profile: role.model_profile,
      ...(variant?.checklist && { checklist: variant.checklist }),
      ...(backer && { backed_by: backer.persona }),
      why: backer?.when.length ? `${purpose}; backed${riskSuffix(backer)}` : purpose,
    };
  });
}

function purposeOf({ duty, produces }: Role): string {
  const special = PURPOSE_BY_PRODUCT.find(
    ([purposeDuty, product]) => purposeDuty === duty && produces.some((name) => product.test(name)),
  );
  if (special) return special[2];
  return duty === "document" && produces.length > 0 ? `writes the ${produces.join(" and ")}` : PURPOSE[duty];
}
