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
