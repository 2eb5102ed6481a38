import type * as z from "zod";
import { type FileText, textOf } from "../../text/files.ts";
import { catchInputError, InputError } from "../../text/input-error.ts";
import { parseYaml } from "../../text/yaml.ts";

const MAX_LENGTH = 32_000;
const KEY = /^([\w-]{1,60}):(?:\s|$)/;

export interface MarkdownFile {
  /** The lines between the two `---`, if the file starts with them. */
  readonly frontMatter: readonly string[] | undefined;
  /** The number of the first of those lines. */
  readonly line: number;
  readonly body: string;
}

/** @throws InputError if the file is too large, or not text. */
export function splitFrontMatter(file: string, content: FileText): MarkdownFile {
  const lines = textOf(file, content).split("\n");
  const start = lines.findIndex((line) => line.trim() !== "");
  const end = lines.findIndex((line, index) => index > start && line.trimEnd() === "---");
  if (lines[start]?.trim() !== "---" || end < 0)
    return { frontMatter: undefined, line: 1, body: lines.join("\n").trim() };
  const body = lines.slice(end + 1).join("\n");
  return { frontMatter: lines.slice(start + 1, end), line: start + 2, body: body.trim() };
}

export function startsWithFrontMatter(content: FileText): boolean {
  return typeof content === "string" && content.trimStart().startsWith("---");
}

/**
 * Much real front matter is not valid YAML: Claude Code writes descriptions with unquoted colons and whole dialogues,
 * and reads them line by line. So if YAML parsing fails, the description is read as literal text, and keys that
 * Swarmgate does not use are dropped.
 * @throws InputError if the keys that Swarmgate uses are still invalid.
 */
export function parseFrontMatter<T>(
  file: string,
  { frontMatter = [], line }: MarkdownFile,
  schema: z.ZodType<T> & { readonly shape: object },
): T {
  if (frontMatter.join("\n").length > MAX_LENGTH) {
    const message = `The front matter is past ${MAX_LENGTH.toLocaleString("en-US")} characters. Move text into the body.`;
    throw new InputError({ file, line, message });
  }
  const parse = (lines: readonly string[]): T => parseYaml(file, lines.join("\n"), schema, line);
  const strict = catchInputError(() => parse(frontMatter));
  if (strict.ok) return strict.value;

  const entries = splitByKey(frontMatter);
  if (!entries.some(({ key }) => key === "description")) throw new InputError(strict.problems);
  // Dropped lines become blank ones, so that an error still names the right line.
  const repaired = entries.flatMap(({ key, lines }) => {
    if (!Object.hasOwn(schema.shape, key)) return lines.map(() => "");
    const literal =
      key === "description" || key === "name" ? asLiteralText(lines.join("\n").slice(key.length + 1)) : undefined;
    return literal === undefined ? lines : lines.map((_, at) => (at === 0 ? `${key}: ${JSON.stringify(literal)}` : ""));
  });
  return parse(repaired);
}

/** Each unindented key with the lines up to the next. */
function splitByKey(frontMatter: readonly string[]): { key: string; lines: string[] }[] {
  const entries: { key: string; lines: string[] }[] = [];
  for (const line of frontMatter) {
    const key = KEY.exec(line)?.[1];
    const last = entries.at(-1);
    if (key === undefined && last) last.lines.push(line);
    else entries.push({ key: key ?? "", lines: [line] });
  }
  return entries;
}

/** Reads a value as literal text. Undefined if it is empty, is a list, or has an unclosed quote or bracket. */
function asLiteralText(value: string): string | undefined {
  const text = value.trim().replace(/^[|>][+-]?(?=\s|$)/, "");
  if (/^["']/.test(text)) return text.length > 1 && text.at(-1) === text[0] ? text.slice(1, -1) : undefined;
  return text === "" || /^(?:\{|- |\[(?![^\]]*\]\s+\S))/.test(text) ? undefined : text;
}
