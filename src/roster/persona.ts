import * as z from "zod";
import { list, text, word } from "../input/fields.ts";
import { type FileText, textOf } from "../input/files.ts";
import { InputError } from "../input/input-error.ts";
import { parseYaml } from "../input/yaml.ts";
import { personaKey } from "./find-persona.ts";

/** These are seats in a run. A persona of the same name would blur who fills them. */
const ROLE_NAMES = ["integrator", "hardener", "refactorer"];
const ROLE_NAME_FIX = "That is the name of a role, which a persona may not have. Name the persona for its specialism.";

const isFreeName = (name: string): boolean => !ROLE_NAMES.includes(personaKey(name));
const name = text.refine(isFreeName, ROLE_NAME_FIX);

function commaList(item: z.ZodType<string>): z.ZodType<string[]> {
  const split = (value: unknown): unknown =>
    typeof value === "string" ? value.split(",").filter((part) => part.trim()) : value;
  return z.preprocess(split, list(item));
}

const terms = commaList(text).default([]);

// Other keys are dropped, not refused: agent files written for other tools carry hooks, servers and permissions.
const frontMatterSchema = z.object({
  name: name.optional(),
  description: text,
  kind: word(["holistic", "orchestrator", "specialist"]).default("specialist"),
  division: text.transform(personaKey).default("engineering"),
  task_types: terms,
  languages: terms,
  frameworks: terms,
  artifact_types: terms,
  review_strengths: terms,
  aliases: commaList(name).default([]),
  // An empty list says that the persona never owns a change; no list leaves that to its task types.
  primary_signals: commaList(text).optional(),
  negative_signals: terms,
  secondary_lens_signals: terms,
});

export interface Persona extends Readonly<z.output<typeof frontMatterSchema>> {
  readonly id: string;
  readonly name: string;
  readonly prompt: string;
}

/** @throws InputError if the file is no valid persona. */
export function parsePersona(id: string, file: string, content: FileText): Persona {
  const refuse = (message: string): InputError => new InputError({ file, line: 1, message });
  if (!isFreeName(id)) throw refuse(`\`${id}\`: ${ROLE_NAME_FIX}`);
  if (id === "" || id === "none") throw refuse("No `persona:` label could choose this persona. Rename it.");

  const lines = textOf(file, content).split(/\r?\n/);
  const start = lines.findIndex((line) => line.trim() !== "");
  const end = lines.findIndex((line, index) => index > start && line.trimEnd() === "---");
  if (lines[start]?.trim() !== "---" || end < 0) {
    throw refuse("The front matter is missing or not closed. Start with a `description:` between two `---` lines.");
  }

  const frontMatter = parseYaml(file, lines.slice(start + 1, end).join("\n"), frontMatterSchema, start + 2);
  const body = lines.slice(end + 1).join("\n");
  return { ...frontMatter, id, name: frontMatter.name ?? id, prompt: body.trim() || frontMatter.description };
}
