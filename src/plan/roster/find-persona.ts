import { distance } from "fastest-levenshtein";
import type { Persona } from "./persona.ts";

export type Personas = ReadonlyMap<string, Persona>;

/** A name as it is compared: `QA Engineer`, `qa_engineer` and `qa-engineer` are one. */
export function personaKey(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{M}\p{N}+#]+/gu) ?? []).join("-");
}

/** Finds a persona by id, else by name, else by alias, so that nobody's alias can take another's id. */
export function findPersona(personas: Personas, name: string): Persona | undefined {
  const key = personaKey(name);
  const all = [...personas.values()];
  return (
    personas.get(key) ??
    all.find((persona) => personaKey(persona.name) === key) ??
    all.find((persona) => persona.aliases.some((alias) => personaKey(alias) === key))
  );
}

/** The persona that an unknown name was meant for: one a slip away from it, or whose id holds all its words. */
export function lookalike(personas: Personas, name: string): Persona | undefined {
  const key = personaKey(name).slice(0, 100);
  const all = [...personas.values()];
  const [closest] = all
    .flatMap((persona) =>
      [persona.id, ...persona.aliases].map((known) => ({ persona, slips: distance(key, personaKey(known)) })),
    )
    .sort((a, b) => a.slips - b.slips);
  if (closest && closest.slips <= Math.round(key.length / 4)) return closest.persona;
  return all.find(({ id }) => key.split("-").every((word) => id.split("-").includes(word)));
}
