import * as z from "zod";
import type { FileText } from "../../text/files.ts";
import { InputError } from "../../text/input-error.ts";
import { list, text, word } from "../../text/yaml-fields.ts";
import { personaKey } from "./find-persona.ts";
import { parseFrontMatter, splitDocument } from "./front-matter.ts";

const DIVISIONS = ["engineering", "design", "marketing", "testing", "product", "support", "spatial"];
const MAX_ID = 100;
const MAX_TERMS = 200;
const MAX_DESCRIPTION = 600;
const SENTENCE_WORDS = 10;

/** Where a description turns into sample dialogues, whose words would match any task. */
const EXAMPLES = /<example|\bexamples?(?: include| usage)?:/i;

/** These are seats in a run. A persona of the same name would blur who fills them. */
const ROLE_NAMES = ["integrator", "hardener", "refactorer"];
const ROLE_NAME_FIX = "That is the name of a role, which a persona may not have. Name the persona for its specialism.";

const isFreeName = (name: string): boolean => !ROLE_NAMES.includes(personaKey(name));
const name = text.refine(isFreeName, ROLE_NAME_FIX);

function commaList(item: z.ZodType<string>): z.ZodType<string[]> {
  const split = (value: unknown): unknown =>
    typeof value === "string" ? value.split(",").filter((part) => part.trim()) : value;
  return z.preprocess(split, list(item)).refine((items) => items.length <= MAX_TERMS, `List at most ${MAX_TERMS}.`);
}

const terms = commaList(text);

// Other keys are dropped, not refused: agent files written for other tools carry hooks, servers and permissions.
export const traitsSchema = z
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

const describedSchema = traitsSchema.extend({ description: text });

/** What a file or a catalog says about a persona. */
export type Traits = Readonly<z.output<typeof traitsSchema>>;

export interface Persona extends Required<Omit<Traits, "primary_signals">> {
  readonly id: string;
  /** An empty list says that the persona never owns a change; no list leaves that to its task types. */
  readonly primary_signals?: string[];
  readonly prompt: string;
  /** The repository brought it. */
  readonly isOwn: boolean;
}

/** A file that should hold a persona. */
export interface PersonaSource {
  readonly id: string;
  readonly file: string;
  readonly content: FileText;
  /** What its catalog says, which stands over the file's own front matter. */
  readonly listed?: Traits;
  /** The folder or heading that it is filed under, which may name its division. */
  readonly section?: string;
}

/**
 * @param builtin the persona of the same id that this one replaces. It lends what the file leaves unsaid, so that a
 * `planner.md` written for another tool is still found as `pm` and still gets planning work.
 * @throws InputError if the file is no valid persona.
 */
export function parsePersona({ id, file, content, listed, section }: PersonaSource, builtin?: Persona): Persona {
  const refuse = (message: string): InputError => new InputError({ file, line: 1, message });
  if (!isFreeName(id)) throw refuse(`\`${id}\`: ${ROLE_NAME_FIX}`);
  if (id === "" || id === "none" || id.length > MAX_ID) {
    throw refuse("No `persona:` label could choose this persona. Rename it.");
  }

  const document = splitDocument(file, content);
  const opening = document.head || listed?.description ? undefined : openingOf(id, document.body);
  if (!document.head && !listed?.description && !opening) {
    throw refuse("The front matter is missing or not closed. Start with a `description:` between two `---` lines.");
  }
  if (!document.head && document.body === "") throw refuse("The file is empty. Write the persona's prompt in it.");
  const own = parseFrontMatter(file, document, listed?.description || opening ? traitsSchema : describedSchema);
  const said: Traits = { description: opening, ...defined(own), ...defined(listed ?? {}) };
  const lent: Traits = said.task_types || said.primary_signals ? {} : (builtin ?? {});
  const traits = { ...lent, ...said };
  const { description = "", primary_signals } = traits;
  return {
    id,
    name: said.name ?? builtin?.name ?? id,
    description: summaryOf(description),
    kind: traits.kind ?? "specialist",
    division: divisionIn(traits.division ?? section ?? "") ?? personaKey(traits.division ?? "engineering"),
    task_types: traits.task_types ?? [],
    languages: traits.languages ?? [],
    frameworks: traits.frameworks ?? [],
    artifact_types: traits.artifact_types ?? [],
    review_strengths: traits.review_strengths ?? [],
    aliases: [...(said.aliases ?? []), ...(builtin?.aliases ?? [])],
    ...(primary_signals && { primary_signals }),
    negative_signals: traits.negative_signals ?? [],
    secondary_lens_signals: traits.secondary_lens_signals ?? [],
    prompt: document.body || description,
    isOwn: true,
  };
}

/** Many agent files are a bare prompt under the agent's name as a title. Their first paragraph describes them. */
function openingOf(id: string, body: string): string | undefined {
  const [title = "", ...lines] = body.slice(0, 4 * MAX_DESCRIPTION).split("\n");
  const isNamed = title.startsWith("# ") && id.split("-").some((part) => personaKey(title).split("-").includes(part));
  return isNamed ? lines.find((line) => !line.startsWith("#") && line.split(" ").length >= SENTENCE_WORDS) : undefined;
}

function defined(traits: Traits): Traits {
  return Object.fromEntries(Object.entries(traits).filter(([, value]) => value !== undefined));
}

/** `Spatial Computing` is `spatial`. */
function divisionIn(title: string): string | undefined {
  return personaKey(title)
    .split("-")
    .find((part) => DIVISIONS.includes(part));
}

function summaryOf(description: string): string {
  const [summary = ""] = description.slice(0, MAX_DESCRIPTION).split(EXAMPLES);
  return summary.replace(/(?:\\+n|\s)+/g, " ").trim();
}
