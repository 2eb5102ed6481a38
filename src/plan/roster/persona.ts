import * as z from "zod";
import type { FileText } from "../../text/files.ts";
import { InputError } from "../../text/input-error.ts";
import { list, text, word } from "../../text/yaml-fields.ts";
import { personaKey } from "./find-persona.ts";
import { parseFrontMatter, splitFrontMatter } from "./front-matter.ts";

const DIVISIONS = ["engineering", "design", "marketing", "testing", "product", "support", "spatial"];
const MAX_ID = 100;
const MAX_TERMS = 200;
const MAX_DESCRIPTION = 600;
const SENTENCE_WORDS = 10;

/** Where a description turns into sample dialogues, whose words would match any task. */
const EXAMPLES = /<example|\bexamples?(?: include| usage)?:/i;

/** These are names of roles. A persona with the same name would be confused with the role that it fills. */
const ROLE_NAMES = ["integrator", "hardener", "refactorer"];
const ROLE_NAME_FIX = "That is the name of a role, which a persona may not have. Name the persona for its specialism.";

const isNotRoleName = (name: string): boolean => !ROLE_NAMES.includes(personaKey(name));
const name = text.refine(isNotRoleName, ROLE_NAME_FIX);

function commaList(item: z.ZodType<string>): z.ZodType<string[]> {
  const split = (value: unknown): unknown =>
    typeof value === "string" ? value.split(",").filter((part) => part.trim()) : value;
  return z.preprocess(split, list(item)).refine((items) => items.length <= MAX_TERMS, `List at most ${MAX_TERMS}.`);
}

const terms = commaList(text);

// Other keys are dropped, not refused: agent files written for other tools carry hooks, servers and permissions.
export const personaFieldsSchema = z
  .object({
    name,
    description: text,
    kind: word(["holistic", "orchestrator", "specialist"]),
    division: text,
    task_types: terms,
    languages: terms,
    frameworks: terms,
    artifact_types: terms,
    review_strengths: terms,
    aliases: commaList(name),
    primary_signals: terms,
    negative_signals: terms,
    secondary_lens_signals: terms,
  })
  .partial();

const describedSchema = personaFieldsSchema.extend({ description: text });

/** What a file or a catalog says about a persona. */
export type PersonaFields = Readonly<z.output<typeof personaFieldsSchema>>;

export interface Persona extends Required<Omit<PersonaFields, "primary_signals">> {
  readonly id: string;
  /** With an empty list, the persona never owns a change. Without a list, its task types are used instead. */
  readonly primary_signals?: string[];
  readonly prompt: string;
  /** True if the repository defines it, false if it is built in. */
  readonly isCustom: boolean;
}

/** A file that should hold a persona. */
export interface PersonaSource {
  readonly id: string;
  readonly file: string;
  readonly content: FileText;
  /** The fields from its catalog entry, which override the file's front matter. */
  readonly catalogFields?: PersonaFields;
  /** The folder or heading that it is filed under, which may name its division. */
  readonly section?: string;
}

/**
 * @param builtin the built-in persona with the same id, which this one replaces. It supplies the fields that the file
 * leaves out, so that a `planner.md` written for another tool is still found as `pm` and still gets planning work.
 * @throws InputError if the file is not a valid persona.
 */
export function parsePersona({ id, file, content, catalogFields, section }: PersonaSource, builtin?: Persona): Persona {
  const refuse = (message: string): InputError => new InputError({ file, line: 1, message });
  if (!isNotRoleName(id)) throw refuse(`\`${id}\`: ${ROLE_NAME_FIX}`);
  if (id === "" || id === "none" || id.length > MAX_ID) {
    throw refuse("No `persona:` label could choose this persona. Rename it.");
  }

  const markdown = splitFrontMatter(file, content);
  const opening = markdown.frontMatter || catalogFields?.description ? undefined : firstParagraph(id, markdown.body);
  if (!markdown.frontMatter && !catalogFields?.description && !opening) {
    throw refuse("The front matter is missing or not closed. Start with a `description:` between two `---` lines.");
  }
  if (!markdown.frontMatter && markdown.body === "")
    throw refuse("The file is empty. Write the persona's prompt in it.");
  const fromFile = parseFrontMatter(
    file,
    markdown,
    catalogFields?.description || opening ? personaFieldsSchema : describedSchema,
  );
  const stated: PersonaFields = {
    description: opening,
    ...withoutUndefined(fromFile),
    ...withoutUndefined(catalogFields ?? {}),
  };
  const inherited: PersonaFields = stated.task_types || stated.primary_signals ? {} : (builtin ?? {});
  const fields = { ...inherited, ...stated };
  const { description = "", primary_signals } = fields;
  return {
    id,
    name: stated.name ?? builtin?.name ?? id,
    description: shortDescription(description),
    kind: fields.kind ?? "specialist",
    division: knownDivision(fields.division ?? section ?? "") ?? personaKey(fields.division ?? "engineering"),
    task_types: fields.task_types ?? [],
    languages: fields.languages ?? [],
    frameworks: fields.frameworks ?? [],
    artifact_types: fields.artifact_types ?? [],
    review_strengths: fields.review_strengths ?? [],
    aliases: [...(stated.aliases ?? []), ...(builtin?.aliases ?? [])],
    ...(primary_signals && { primary_signals }),
    negative_signals: fields.negative_signals ?? [],
    secondary_lens_signals: fields.secondary_lens_signals ?? [],
    prompt: markdown.body || description,
    isCustom: true,
  };
}

/**
 * Many agent files have no front matter, only the agent's name as a title and a prompt. The first paragraph then serves
 * as the description.
 */
function firstParagraph(id: string, body: string): string | undefined {
  const [title = "", ...lines] = body.slice(0, 4 * MAX_DESCRIPTION).split("\n");
  const isNamed = title.startsWith("# ") && id.split("-").some((part) => personaKey(title).split("-").includes(part));
  return isNamed ? lines.find((line) => !line.startsWith("#") && line.split(" ").length >= SENTENCE_WORDS) : undefined;
}

function withoutUndefined(fields: PersonaFields): PersonaFields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Finds a division in a heading or folder name: `Spatial Computing` gives `spatial`. */
function knownDivision(title: string): string | undefined {
  return personaKey(title)
    .split("-")
    .find((part) => DIVISIONS.includes(part));
}

function shortDescription(description: string): string {
  const [summary = ""] = description.slice(0, MAX_DESCRIPTION).split(EXAMPLES);
  return summary.replace(/(?:\\+n|\s)+/g, " ").trim();
}
