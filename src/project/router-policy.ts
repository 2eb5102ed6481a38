import * as z from "zod";
import { CONFIG_PATHS } from "../config/config.ts";
import { type Config, personaRouterSchema } from "../config/schema.ts";
import type { Files } from "../text/files.ts";
import { parseYaml } from "../text/yaml.ts";

export const AGENTS_FILE = "AGENTS.md";

const BLOCK_START = /^([ \t]*)persona_router:[ \t]*(?:$|[{#])/;
const FENCE = /^\s*(?:```|~~~)/;

const blockSchema = z.object({ persona_router: personaRouterSchema.prefault({}) });
const presenceSchema = z.object({ persona_router: z.record(z.string(), z.unknown()).optional() });

/**
 * The `persona_router` block of AGENTS.md, unless the config, which must be valid, has one of its own.
 * @throws InputError if the block is broken.
 */
export function routerPolicyOf(files: Files): Config["persona_router"] | undefined {
  const content = files.get(AGENTS_FILE);
  if (typeof content !== "string" || !content.includes("persona_router")) return undefined;
  // HTML comments are dropped but their line breaks stay, so that error messages give the right line number.
  const uncommented = content
    .replace(/^\uFEFF/, "")
    .replace(/<!--[\s\S]*?(?:-->|$)/g, (text) => text.replace(/[^\r\n]/g, ""));
  const lines = uncommented.split(/\r\n?|\n/);
  const start = lines.findIndex((line) => BLOCK_START.test(line));
  if (start < 0 || isInConfig(files)) return undefined;

  const indent = indentOf(lines[start] ?? "");
  const isAfterBlock = (line: string): boolean =>
    FENCE.test(line) || (line.trim() !== "" && indentOf(line) <= indent && !/^\s*[#}]/.test(line));
  const end = lines.findIndex((line, at) => at > start && isAfterBlock(line));
  const block = lines.slice(start, end < 0 ? undefined : end).join("\n");
  return parseYaml(AGENTS_FILE, block, blockSchema, start + 1).persona_router;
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
