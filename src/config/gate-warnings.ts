import { isListed } from "./accounts.ts";
import { requiredApprovals } from "./required-approvals.ts";
import type { GateConfig } from "./schema.ts";
import { SIZED_RECIPES } from "./sized-recipes.ts";

/** Settings of the gate that are valid, but probably ask for less than their writer meant. */
export function gateWarnings(gate: GateConfig): string[] {
  return [...replacedApprovers(gate), ...rulesWithTooFewPeople(gate)];
}

/** With `{ pair: codeowners, full: [dave] }`, a change whose diff asks for `full` needs Dave and no code owner. */
function replacedApprovers(gate: GateConfig): string[] {
  const approversOf = (index: number): string[] => requiredApprovals(gate, SIZED_RECIPES[index] ?? "pair").approvers;
  return SIZED_RECIPES.flatMap((higher, index) => {
    const [below, own] = [approversOf(index - 1), approversOf(index)];
    if (below.length === 0 || own.every((name) => isListed(name, below))) return [];
    const lower = SIZED_RECIPES.find((_, other) => approversOf(other).join() === below.join());
    const list = `[${below.map((name) => (name.endsWith("]") ? `"${name}"` : name)).join(", ")}]`;
    const when = lower === "pair" ? "" : ", when: { paths: [<their paths>] }";
    return (
      `\`gate.approvers.${higher}\` replaces \`gate.approvers.${lower}\`: a change whose diff asks only for \`${higher}\` needs no approval from ${list}. ` +
      `To need both, add to \`gate.rules\`: \`- { name: Owners${when}, approvers: ${list} }\``
    );
  });
}

function rulesWithTooFewPeople({ rules }: GateConfig): string[] {
  return rules
    .filter(({ approvers }) => approvers.length > 0 && !approvers.some((name) => /^codeowners$|\//i.test(name)))
    .filter(({ approvals, approvers }) => approvals > approvers.length)
    .map(
      ({ name, approvals, approvers }) =>
        `The rule \`${name}\` needs ${approvals} approvals, but names only ${approvers.length} who may give them. It can never be met.`,
    );
}
