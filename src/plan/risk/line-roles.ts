import type { DiffLine } from "../../change/change.ts";
import { PIECE } from "./words.ts";

export type Role = "code" | "comment" | "import";

// `#[attribute]`, `#include`, `#private` and `*pointer` are code.
const COMMENT = /^(?:\/\/|\/\*(?!.*\*\/ ?\S)|\*(?:\s|\/|$)|#(?:\s|#|$)|--\s|<!--|"""|\{#)/;
const IMPORT =
  /^(?:import\b|from \S+ import\b|use [\w\\:]+|using [\w.]+;|#include\b|require(?:_relative)? ["']|\} from ["']|(?!return |case )(?:\w+ )?"[\w.-]+\/[\w./-]+"$|(?:const|let|var) [^=]+= require\([^)]*\);?$)/;

const PYTHON = /\.pyi?$/;
const C_COMMENTS = /\.(?:[cm]?[jt]sx?|c|cc|cpp|h|hpp|cs|go|rs|java|kt|scala|swift|php|s?css)$/;
const QUOTES = /"""|'''/g;
const DOCSTRING = /^[ru]?(?:"""|''')/;
const SIGNATURE_END = /^(?:(?:async )?def |class |\)).*:$/;
const SQL = /^(?:select|from|where|and|or|set|values|insert|update|delete|order|group|join|alter|create|drop)\b/i;
const WORD =
  "(?!(?:and|as|assert|async|await|class|def|del|elif|else|for|from|if|in|is|lambda|not|or|raise|return|while|with|yield) )[A-Za-z]+ ";
/** Three bare words in a row are never Python. Nor is reStructuredText. */
const PROSE = new RegExp(`^(?::\\w[^:]*:|\\.\\. \\w|>>> |(?:[^"'=#]* )?(?:${WORD}){3})`);

/** What a line without indentation is, taken alone. */
export function roleOf(line: string): Role {
  const head = line.slice(0, PIECE);
  if (COMMENT.test(head)) return "comment";
  return IMPORT.test(head) ? "import" : "code";
}

/**
 * The lines of a hunk that lie in a docstring or block comment. A hunk may begin inside one without
 * showing it. Where its lines leave that in doubt, they are code.
 */
export function insideComments(lines: readonly DiffLine[], path: string): ReadonlySet<DiffLine> {
  const hasBlock = C_COMMENTS.test(path) && lines.some(({ text }) => text.includes("/*") && !text.includes("*/"));
  const find = PYTHON.test(path) ? docstrings : hasBlock ? blockComments : undefined;
  const found = new Set<DiffLine>();
  if (!find) return found;
  for (const side of ["removed", "added"]) {
    const version = lines.filter(({ kind }) => kind === side || kind === "context");
    const inside = find(version.map(({ text }) => text.trim()));
    for (const line of version.filter((_, index) => inside[index])) found.add(line);
  }
  return found;
}

function blockComments(lines: readonly string[]): boolean[] {
  let open = false;
  return lines.map((line) => {
    const inside = open && (line.endsWith("*/") || !line.includes("*/"));
    open = (open || line.startsWith("/*")) && !line.includes("*/");
    return inside;
  });
}

function docstrings(lines: readonly string[]): boolean[] {
  let open: "docstring" | "string" | undefined;
  let previous = "";
  return lines.map((line) => {
    const quotes = line.match(QUOTES)?.length ?? 0;
    // Bare quotes may as well close a string, and a string after `(` is an argument.
    const opens = !open && DOCSTRING.test(line) && SIGNATURE_END.test(previous);
    const inside = opens || (open ? open === "docstring" : !SQL.test(line) && PROSE.test(line.slice(0, PIECE)));
    if (quotes % 2 === 1) {
      const isAssigned = /[=(,] ?[a-z]{0,2}(?:"""|''')/.test(line);
      open = open ? undefined : opens ? "docstring" : isAssigned ? "string" : undefined;
    }
    previous = line || previous;
    return inside;
  });
}
