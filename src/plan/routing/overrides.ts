import { normalizeLabel } from "../../config/labels.ts";
import type { Config } from "../../config/schema.ts";
import { describeProblem } from "../../text/input-error.ts";
import { findPersona, personaKey, suggestPersona } from "../roster/find-persona.ts";
import type { Persona } from "../roster/persona.ts";
import type { Roster } from "../roster/roster.ts";

const PREFIX = "persona:";

/** The personas that labels and the config choose or forbid. */
export interface Overrides {
  /** Every persona that `persona_router.forbid` does not list. */
  readonly allowed: readonly Persona[];
  readonly labelled: readonly Persona[];
  readonly labelledNone: boolean;
  readonly pinned: Persona | undefined;
  /** A persona that was asked for, but whose file is broken. */
  readonly unavailable: string | undefined;
  /** Why routing is unavailable, such as an invalid catalog. */
  readonly routingProblem: string | undefined;
  /** Each choice that could not be followed, and why. */
  readonly notes: readonly string[];
}

export function readOverrides(labels: readonly string[], roster: Roster, policy: Config["persona_router"]): Overrides {
  const notes: string[] = [];
  const isBroken = (name: string): boolean =>
    roster.skippedPersonas.includes(personaKey(name)) && !findPersona(roster.personas, name);

  const resolve = (name: string, source: string): Persona[] => {
    const persona = findPersona(roster.personas, name);
    // If a catalog could not be read, the persona may be in it, so the name is not reported as unknown.
    if (!persona && !isBroken(name) && !roster.routingProblem) {
      const guess = suggestPersona(roster.personas, name);
      const advice = guess ? `Did you mean \`${guess.id}\`?` : "`swarmgate validate --json` lists them.";
      notes.push(`${source} names no known persona. ${advice}`);
    }
    return persona ? [persona] : [];
  };
  const forbidden = policy.forbid.flatMap((name) => resolve(name, `\`forbid: ${personaKey(name)}\``));
  const choose = (name: string, source: string): Persona[] => {
    const [persona] = resolve(name, source);
    if (!persona || !forbidden.includes(persona)) return persona ? [persona] : [];
    notes.push(`${source} is not followed, because \`persona_router.forbid\` lists \`${persona.id}\`.`);
    return [];
  };

  const names = labels
    .map(normalizeLabel)
    .filter((label) => label.startsWith(PREFIX))
    .map((label) => personaKey(label.slice(PREFIX.length)));
  const labelledNames = [...new Set(names)].filter((name) => name !== "none").sort();
  const labelled = [...new Set(labelledNames.flatMap((name) => choose(name, `The label \`${PREFIX}${name}\``)))];
  const labelledNone = names.includes("none");
  if (labelledNone && labelled.length > 0) notes.push("`persona:none` overrules the other `persona:` labels.");
  else if (labelled.length > 2) notes.push("Only two `persona:` labels are followed: one leads and one is the lens.");

  const isOff = policy.enabled === "off";
  if (isOff && policy.pin) notes.push("`persona_router.pin` has no effect while `enabled` is `off`.");
  const pins = policy.pin && !isOff ? [personaKey(policy.pin)] : [];
  return {
    allowed: [...roster.personas.values()].filter((persona) => !forbidden.includes(persona)),
    labelled,
    labelledNone,
    pinned: pins.flatMap((name) => choose(name, `\`pin: ${name}\``))[0],
    unavailable: [...labelledNames, ...(labelled.length > 0 ? [] : pins)].find(isBroken),
    routingProblem: roster.routingProblem && describeProblem(roster.routingProblem).replace(/\.$/, ""),
    notes,
  };
}
