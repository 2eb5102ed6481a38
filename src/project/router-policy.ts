import * as z from "zod";
import { CONFIG_PATHS } from "../config/config.ts";
import { type Config, personaRouterSchema } from "../config/schema.ts";
import { type Files, textOf } from "../text/files.ts";
import { InputError } from "../text/input-error.ts";
import { withoutComments } from "../text/markdown-source.ts";
import { parseYaml } from "../text/yaml.ts";

export const AGENTS_FILE = "AGENTS.md";

/** What Markdown puts in front of a line's text: indentation, and the marks of quotations and list items. */
const LINE_MARKS = /^(?:[\s>]|[-*+]\s|\d{1,3}[.)]\s)*/;
const BLOCK_START = /^persona_router ?:\s*(?:$|[{#])/;
/** A line that is all code or all bold, and its text. */
const WRAPPED = /^(`+|\*\*)([^`]+)\1\.?$/;
/** A setting in any spelling and any place, such as "Use `persona-router.enabled = off`". A mere mention is none. */
const SETTING =
  /persona\\?[ _-]?router[^a-z]{0,40}(?:(?:enabled|ambiguity|no_match|mid_conversation|pin|forbid)\W{0,3}[:=]|(?<=[:=] ?)(?:off|false)\b)/i;
const FENCE = /^\s*(?:```|~~~)/;

const blockSchema = z.object({ persona_router: personaRouterSchema.prefault({}) });
const presenceSchema = z.object({ persona_router: z.record(z.string(), z.unknown()).optional() });

/**
 * The `persona_router` block of AGENTS.md, unless the config, which must be valid, has one of its own.
 * @throws InputError if the block is broken, if it may be only an example, or if the file cannot be read.
 */
export function routerPolicyOf(files: Files): Config["persona_router"] | undefined {
  const content = files.get(AGENTS_FILE);
  if (content === undefined || isInConfig(files)) return undefined;
  const text = withoutComments(textOf(AGENTS_FILE, content))
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "");
  const lines = text.split("\n").map((line) => line.replace(/^[\s>]*>/, blank));
  const start = lines.findIndex((line) => BLOCK_START.test(unmarked(line)));
  const block = start < 0 ? "" : blockAt(lines, start);
  const hasSettings = /^[^#\n]*\{|\n[ \t]*[^\s#]/.test(block);
  if (hasSettings) return parseYaml(AGENTS_FILE, block, blockSchema, start + 1).persona_router;

  // A sentence can as well forbid a setting as make it, so it is reported and not followed.
  const setting = text.search(SETTING);
  if (setting < 0) return undefined;
  throw new InputError({
    file: AGENTS_FILE,
    line: text.slice(0, setting).split("\n").length,
    message:
      "This looks like a setting, but is no YAML block. Write it on a line of its own, as in `persona_router: { enabled: off }`, or reword it.",
  });
}

function blockAt(lines: readonly string[], start: number): string {
  const first = lines[start] ?? "";
  const isAfterBlock = (line: string): boolean =>
    FENCE.test(line) || (line.trim() !== "" && indentOf(line) <= indentOf(first) && !/^\s*[#}]/.test(line));
  const end = lines.findIndex((line, at) => at > start && isAfterBlock(line));
  const head = unmarked(first);
  // A policy on one line ends there, even if its list item goes on.
  if (head.includes("}")) return head;
  return [head, ...lines.slice(start + 1, end < 0 ? undefined : end)].join("\n");
}

function unmarked(line: string): string {
  return line.replace(LINE_MARKS, "").trimEnd().replace(WRAPPED, "$2");
}

function blank(text: string): string {
  return " ".repeat(text.length);
}

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

function isInConfig(files: Files): boolean {
  return CONFIG_PATHS.some((path) => {
    const { persona_router = {} } = parseYaml(path, files.get(path) ?? "", presenceSchema);
    return Object.keys(persona_router).length > 0;
  });
}
