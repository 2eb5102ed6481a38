import { isBot, isListed } from "./accounts.ts";
import { requiredApprovals } from "./required-approvals.ts";
import type { Config, GateConfig } from "./schema.ts";
import { SIZED_RECIPES } from "./sized-recipes.ts";

/** Settings of the gate that are valid, but probably ask for less than their writer meant. */
export function gateWarnings({ gate, risk }: Config): string[] {
  const silenced = gate.rules.flatMap(({ name, when }) =>
    when.signals
      .filter((id) => risk.signals[id] === "off")
      .map((id) => `The rule \`${name}\` waits for the signal \`${id}\`, which \`risk.signals\` switches off.`),
  );
  return [...countsAsApprovers(gate), ...replacedApprovers(gate), ...rulesWithTooFewPeople(gate), ...silenced];
}

function countsAsApprovers({ approvers, rules }: GateConfig): string[] {
  const names = new Set([...Object.values(approvers), ...rules.map((rule) => rule.approvers)].flat());
  return [...names]
    .filter((name) => /^\d$/.test(name))
    .map(
      (count) =>
        `\`approvers: ${count}\` names the account \`${count}\`. For a number of people, write \`approvals: ${count}\`.`,
    );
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
  return rules.flatMap(({ name, approvals, approvers }) => {
    const namesOnlyLogins = approvers.length > 0 && !approvers.some((entry) => /^codeowners$|\//i.test(entry));
    const people = approvers.filter((login) => !isBot(login)).length;
    if (!namesOnlyLogins || people >= approvals) return [];
    return `The rule \`${name}\` can never be met: it needs ${approvals}, but names only ${people} who may approve. Write a team as \`org/team\`.`;
  });
}
