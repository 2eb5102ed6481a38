import type * as z from "zod";
import { type FileText, textOf } from "../../text/files.ts";
import { catchInputError, InputError } from "../../text/input-error.ts";
import { parseYaml } from "../../text/yaml.ts";

const MAX_LENGTH = 32_000;
const KEY = /^([\w-]{1,60}):(?:\s|$)/;

export interface Document {
  /** The lines between the two `---`, if the file starts with them. */
  readonly head: readonly string[] | undefined;
  /** The number of the first of those lines. */
  readonly line: number;
  readonly body: string;
}

/** @throws InputError if the file is too large, or not text. */
export function splitDocument(file: string, content: FileText): Document {
  const lines = textOf(file, content).split("\n");
  const start = lines.findIndex((line) => line.trim() !== "");
  const end = lines.findIndex((line, index) => index > start && line.trimEnd() === "---");
  if (lines[start]?.trim() !== "---" || end < 0) return { head: undefined, line: 1, body: lines.join("\n").trim() };
  const body = lines.slice(end + 1).join("\n");
  return { head: lines.slice(start + 1, end), line: start + 2, body: body.trim() };
}

export function startsWithFrontMatter(content: FileText): boolean {
  return typeof content === "string" && content.trimStart().startsWith("---");
}

/**
 * Much front matter in the wild is not YAML: Claude Code writes descriptions with bare colons and whole dialogues, and
 * reads them line by line. So where YAML fails, the description is taken as typed and keys that we do not use are left out.
 * @throws InputError if the keys that we use are still wrong.
 */
export function parseFrontMatter<T>(
  file: string,
  { head = [], line }: Document,
  schema: z.ZodType<T> & { readonly shape: object },
): T {
  if (head.join("\n").length > MAX_LENGTH) {
    const message = `The front matter is past ${MAX_LENGTH.toLocaleString("en-US")} characters. Move text into the body.`;
    throw new InputError({ file, line, message });
  }
  const parse = (lines: readonly string[]): T => parseYaml(file, lines.join("\n"), schema, line);
  const strict = catchInputError(() => parse(head));
  if (strict.ok) return strict.value;

  const entries = entriesOf(head);
  if (!entries.some(({ key }) => key === "description")) throw new InputError(strict.problems);
  // Every line keeps its place, so that a message still names the right one.
  const repaired = entries.flatMap(({ key, lines }) => {
    if (!Object.hasOwn(schema.shape, key)) return lines.map(() => "");
    const typed = key === "description" || key === "name" ? asTyped(lines.join("\n").slice(key.length + 1)) : undefined;
    return typed === undefined ? lines : lines.map((_, at) => (at === 0 ? `${key}: ${JSON.stringify(typed)}` : ""));
  });
  return parse(repaired);
}

/** Each unindented key with the lines up to the next. */
function entriesOf(head: readonly string[]): { key: string; lines: string[] }[] {
  const entries: { key: string; lines: string[] }[] = [];
  for (const line of head) {
    const key = KEY.exec(line)?.[1];
    const last = entries.at(-1);
    if (key === undefined && last) last.lines.push(line);
    else entries.push({ key: key ?? "", lines: [line] });
  }
  return entries;
}

/** Undefined for what is no sentence: nothing at all, a list, or a quote or bracket that was left open. */
function asTyped(value: string): string | undefined {
  const text = value.trim().replace(/^[|>][+-]?(?=\s|$)/, "");
  if (/^["']/.test(text)) return text.length > 1 && text.at(-1) === text[0] ? text.slice(1, -1) : undefined;
  return text === "" || /^(?:\{|- |\[(?![^\]]*\]\s+\S))/.test(text) ? undefined : text;
}
