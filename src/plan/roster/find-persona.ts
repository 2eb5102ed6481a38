import { distance } from "fastest-levenshtein";
import type { Persona } from "./persona.ts";

export type Personas = ReadonlyMap<string, Persona>;

/** Normalises a name for comparison: `QA Engineer`, `qa_engineer` and `qa-engineer` are the same. */
export function personaKey(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{M}\p{N}+#]+/gu) ?? []).join("-");
}

/** Finds a persona by id, then by name, then by alias. In that order, no alias can take over another persona's id. */
export function findPersona(personas: Personas, name: string): Persona | undefined {
  const key = personaKey(name);
  const all = [...personas.values()];
  return (
    personas.get(key) ??
    all.find((persona) => personaKey(persona.name) === key) ??
    all.find((persona) => persona.aliases.some((alias) => personaKey(alias) === key))
  );
}

/** Guesses which persona an unknown name means: one with nearly that spelling, or one whose id has all its words. */
export function suggestPersona(personas: Personas, name: string): Persona | undefined {
  const key = personaKey(name).slice(0, 100);
  const all = [...personas.values()];
  const [closest] = all
    .flatMap((persona) =>
      [persona.id, ...persona.aliases].map((known) => ({ persona, edits: distance(key, personaKey(known)) })),
    )
    .sort((a, b) => a.edits - b.edits);
  if (closest && closest.edits <= Math.round(key.length / 4)) return closest.persona;
  return all.find(({ id }) => key.split("-").every((word) => id.split("-").includes(word)));
}
