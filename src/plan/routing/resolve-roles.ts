import type { SignalId } from "../risk/signals/index.ts";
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

/** Roles with one duty differ in what they hand on. The first match wins. */
const PURPOSE_BY_PRODUCT: readonly (readonly [Duty, RegExp, string])[] = [
  ["check", /refactor/, "simplifies the change, within its diff"],
  ["check", /\bqa\b/, "tries the change out and adds missing tests"],
  ["check", /validat/, "holds the result against the acceptance criteria"],
  ["build", /design/, "finishes the interface"],
];

/** A role with its persona settled. */
export interface ResolvedRole {
  readonly role: string;
  readonly persona: string;
  readonly policy: Policy;
  readonly model_profile: string;
  readonly checklist?: string;
  /** A specialist whose prompt joins the persona's. */
  readonly backed_by?: string;
  readonly why: string;
}

/** The roles that these signals call for, in working order. */
export function resolveRoles(recipe: Recipe, signals: readonly SignalId[]): ResolvedRole[] {
  const raised = ({ when }: Conditional): SignalId[] => when.filter((id) => signals.includes(id));
  const holds = (conditional: Conditional): boolean => conditional.when.length === 0 || raised(conditional).length > 0;
  const because = (conditional: Conditional): string =>
    conditional.when.length > 0 ? ` for ${raised(conditional).join(" and ")} risk` : "";

  return recipe.roles.filter(holds).map((role: Role): ResolvedRole => {
    const variant = role.variants.find(holds);
    const backer = role.backed_by.find(holds);
    const trigger = variant?.when.length ? variant : role;
    const purpose = purposeOf(role) + because(trigger);
    return {
      role: role.name,
      persona: variant?.persona ?? role.persona,
      policy: role.policy,
      model_profile: role.model_profile,
      ...(variant?.checklist && { checklist: variant.checklist }),
      ...(backer && { backed_by: backer.persona }),
      why: backer?.when.length ? `${purpose}; backed${because(backer)}` : purpose,
    };
  });
}

function purposeOf({ duty, produces }: Role): string {
  const special = PURPOSE_BY_PRODUCT.find(
    ([its, product]) => its === duty && produces.some((name) => product.test(name)),
  );
  if (special) return special[2];
  return duty === "document" && produces.length > 0 ? `writes the ${produces.join(" and ")}` : PURPOSE[duty];
}
