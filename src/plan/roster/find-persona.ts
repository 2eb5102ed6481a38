import { nearMiss } from "../../text/suggestion.ts";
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

/** The persona that an unknown name must mean: its name is misspelt, or it alone has all those words in its id. */
export function suggestPersona(personas: Personas, name: string): Persona | undefined {
  const key = personaKey(name).slice(0, 100);
  const all = [...personas.values()];
  const meant = nearMiss(
    key,
    all.flatMap(({ id, aliases }) => [id, ...aliases.map(personaKey)]),
  );
  if (meant !== undefined) return findPersona(personas, meant);
  const withWords = all.filter(({ id }) => key.split("-").every((word) => id.split("-").includes(word)));
  return withWords.length === 1 ? withWords[0] : undefined;
}
