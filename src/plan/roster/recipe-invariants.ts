import { nearest } from "../../text/nearest.ts";
import { findPersona, lookalike, type Personas, personaKey } from "./find-persona.ts";
import type { RecipeFile } from "./recipe-schema.ts";
import { dutyOf, isChecking, orderRoles } from "./roles.ts";

/** What a recipe may refer to. */
export interface Talent {
  readonly personas: Personas;
  /** Checklist texts by name, such as `DATABASE`. */
  readonly checklists: ReadonlyMap<string, string>;
}

type Spec = RecipeFile["spec"];
type Path = (string | number)[];

interface Violation {
  readonly path: Path;
  readonly message: string;
}

/** What is wrong with a well-formed recipe, each with its place below `spec`. */
export function violationsOf(spec: Spec, talent: Talent): Violation[] {
  return [unknownPersonas, unknownChecklists, selfChecks, cycles, strayBudgets].flatMap((rule) => rule(spec, talent));
}

/** Every place where a role names a persona. */
function holders({ roles }: Spec): { role: Spec["roles"][string]; persona: string; path: Path }[] {
  return Object.entries(roles).flatMap(([name, role]) => [
    { role, persona: role.persona, path: ["roles", name, "persona"] },
    ...(["variants", "backed_by"] as const).flatMap((field) =>
      role[field].flatMap(({ persona }, index) =>
        persona === undefined ? [] : [{ role, persona, path: ["roles", name, field, index, "persona"] }],
      ),
    ),
  ]);
}

function unknownPersonas(spec: Spec, { personas }: Talent): Violation[] {
  return holders(spec)
    .filter(({ persona }) => !findPersona(personas, persona))
    .map(({ persona, path }) => {
      const key = personaKey(persona).slice(0, 60);
      const guess = lookalike(personas, key);
      const use = guess ? `\`${guess.id}\`` : "another";
      return { path, message: `No persona is called \`${key}\`. Use ${use}, or add it to .github/agents/.` };
    });
}

function unknownChecklists({ roles }: Spec, { checklists }: Talent): Violation[] {
  const message = `There is no such checklist. Use ${[...checklists.keys()].join(" or ")}.`;
  return Object.entries(roles).flatMap(([name, { variants }]) =>
    variants.flatMap(({ checklist }, index) =>
      checklist === undefined || checklists.has(checklist)
        ? []
        : [{ path: ["roles", name, "variants", index, "checklist"], message }],
    ),
  );
}

function selfChecks(spec: Spec, { personas }: Talent): Violation[] {
  const seats = holders(spec).map(({ role, persona, path }) => ({
    path,
    duty: dutyOf(role),
    id: findPersona(personas, persona)?.id,
  }));
  const builders = new Set(seats.filter(({ duty }) => duty === "build").map(({ id }) => id));
  return seats
    .filter(({ duty, id }) => id !== undefined && isChecking(duty) && builders.has(id))
    .map(({ path, id }) => ({
      path,
      message: `\`${id}\` also implements, and no agent checks its own work. Give this role another persona.`,
    }));
}

function cycles({ roles }: Spec): Violation[] {
  const { stuck } = orderRoles(Object.entries(roles).map(([name, role]) => ({ name, ...role })));
  const names = stuck.map(({ name }) => `\`${name}\``).join(", ");
  return stuck.slice(0, 1).map(({ name }) => ({
    path: ["roles", name, "consumes"],
    message: `${names} can never start, as roles wait for each other. Remove an entry from \`consumes\`; findings go back without one.`,
  }));
}

function strayBudgets({ roles, budget }: Spec): Violation[] {
  const names = Object.keys(roles);
  return Object.keys(budget.per_role)
    .filter((name) => !names.includes(name))
    .map((name) => ({
      path: ["budget", "per_role", name],
      message: `The recipe has no such role. Did you mean \`${nearest(name, names)}\`?`,
    }));
}
