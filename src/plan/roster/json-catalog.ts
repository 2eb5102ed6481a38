import { posix } from "node:path";
import * as z from "zod";
import { type FileText, textOf } from "../../text/files.ts";
import { InputError } from "../../text/input-error.ts";
import { explainIssue } from "../../text/schema-problems.ts";
import { text } from "../../text/yaml-fields.ts";
import { type Catalog, type CatalogEntry, type InvalidCatalogEntry, outsideFolderMessage } from "./catalog.ts";
import { personaKey } from "./find-persona.ts";
import { pathWithin } from "./paths.ts";
import { personaFieldsSchema } from "./persona.ts";

const VERSION = 1;
const NOT_JSON = "Not valid JSON. Remove comments, trailing commas and code fences, and check the quotes and brackets.";

const catalogSchema = z.object({ schema_version: z.unknown().optional(), personas: z.unknown().optional() });
const entrySchema = personaFieldsSchema
  .pick({ aliases: true, primary_signals: true, negative_signals: true, secondary_lens_signals: true })
  .extend({ id: text, display_name: personaFieldsSchema.shape.name, prompt_path: text, summary: text });

/** Parses a `catalog.json`. @throws InputError if the file as a whole is invalid. */
export function parseJsonCatalog(file: string, content: FileText): Catalog {
  const { schema_version, personas } = catalogSchema.safeParse(parseJson(file, content)).data ?? {};
  if (schema_version !== VERSION && schema_version !== String(VERSION)) {
    const found = typeof schema_version === "object" ? "no number" : (JSON.stringify(schema_version) ?? "missing");
    const message = `\`schema_version\` is ${found.slice(0, 60)}, and the supported version is ${VERSION}.`;
    throw new InputError({ file, message });
  }
  if (!Array.isArray(personas)) throw new InputError({ file, message: "`personas` is not a list. Give one." });
  return personas.map((entry: unknown, index) => parseEntry(file, entry, index));
}

function parseJson(file: string, content: FileText): unknown {
  const source = textOf(file, content).trimStart();
  try {
    return JSON.parse(source, (_key, value: unknown) => value ?? undefined);
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    const offset = /at position (\d+)/.exec(error.message)?.[1];
    const line = offset === undefined ? undefined : source.slice(0, Number(offset)).split("\n").length;
    throw new InputError({ file, line, message: NOT_JSON });
  }
}

function parseEntry(file: string, entry: unknown, index: number): CatalogEntry | InvalidCatalogEntry {
  const id = personaKey(z.object({ id: text }).safeParse(entry).data?.id ?? "");
  const parsed = entrySchema.safeParse(entry, { reportInput: true });
  if (!parsed.success) {
    const issues = parsed.error.issues.map((issue) => ({ ...issue, path: ["personas", index, ...issue.path] }));
    const messages = issues.slice(0, 3).flatMap((issue) => explainIssue(issue, entrySchema));
    return { id, problems: messages.map(({ message }) => ({ file, message: id ? `\`${id}\`: ${message}` : message })) };
  }
  const { id: _id, display_name: name, summary: description, prompt_path, ...signals } = parsed.data;
  const path = pathWithin(posix.dirname(file), prompt_path);
  if (path === undefined) return { id, problems: [{ file, message: outsideFolderMessage(id, prompt_path) }] };
  return { id, paths: [path], fields: { ...signals, name, description } };
}
