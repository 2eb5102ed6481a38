import { escapeInvisible } from "./terminal.ts";

const MAX_CODE = 200;
const MAX_PROSE = 1000;

/**
 * What GitHub turns into a ping, link or picture even when it is escaped: mentions, references, addresses, commit ids
 * and emoji. Only a code span stops that.
 */
const AUTOLINKED = /[@#`]|:\/\/|www\.|(?:gh|cve)-\d|ghsa-|[\da-f]{7}|:[\w+-]{1,50}:/i;
const FILE_PATH = /\/[^/.]*\.\w+$/;

/**
 * An inline code span that is safe in a paragraph, a list or a table cell, though not on a line that starts with an
 * HTML tag, where Markdown is not read. Long text loses its middle, since both ends of a path matter.
 */
export function code(untrusted: string): string {
  // GitHub's parser gives up on a fence of more than 80 backticks.
  return spans(shorten(escapeInvisible(untrusted).replace(/`{20,}/g, "```…```"), MAX_CODE));
}

/**
 * Escapes text as one line of Markdown that cannot mention, link or format anything. Paths and names in backticks are
 * shown as code.
 */
export function prose(untrusted: string): string {
  const line = shorten(escapeInvisible(untrusted.replace(/\s+/g, " ").trim()), MAX_PROSE);
  let markdown = "";
  // Two spans side by side would read as one longer run of backticks, so neighbours are gathered into one.
  let pending = "";
  const flush = (): string => (pending === "" ? "" : code(pending));
  for (const [token, quoted] of line.matchAll(/`([^`]+)`|[ ,;()]|\.(?= |$)|(?:[^ ,;()`.]|\.(?! |$))+|`/g)) {
    if (quoted !== undefined || AUTOLINKED.test(token) || FILE_PATH.test(token)) {
      pending += quoted ?? token;
    } else {
      markdown += flush() + token.replace(/[\\*_[\]<>&~$|]/g, "\\$&");
      pending = "";
    }
  }
  // At the start of a line, these would open a list or underline a heading.
  return (markdown + flush()).replace(/^[-+=]/, "\\$&").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** A table of cells that are already Markdown, such as `code` and `prose` give. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const cell = (text: string): string => text.replace(/\\?\|/g, "\\|").replace(/[\r\n]+/g, " ");
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.map(cell).join(" | ")} |`).join("\n");
}

/** A folded section. `summary` is HTML, so it must be our own words. */
export function details(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

/** A code block that nothing in the text can close. */
export function codeBlock(language: string, untrusted: string): string {
  // Markdown is also read with `cat`, and a terminal would obey escape codes in it.
  const text = untrusted.replaceAll("\r\n", "\n").replace(/[^\n\t]+/g, escapeInvisible);
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/**
 * Wraps text in code spans, with each pipe between two spans. Inside a span, a pipe needs a backslash in a table and
 * none elsewhere; outside one, `\|` works in both.
 */
function spans(text: string): string {
  if (text === "") return "` `";
  return text
    .split("|")
    .map((part) => {
      if (part === "") return "";
      const fence = fenceFor(part, 1);
      const padding = /^[` ]|[` ]$/.test(part) && part.trim() !== "" ? " " : "";
      return fence + padding + part + padding + fence;
    })
    .join("\\|");
}

function fenceFor(text: string, shortest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}

function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit / 2).replace(/\p{Cs}$/u, "");
  const end = text.slice(1 - limit / 2).replace(/^\p{Cs}/u, "");
  return `${start}…${end}`;
}

/** GitHub takes 65,536 characters in a comment or a pull request; the rest is room for a marker. */
const MAX_LENGTH = 65_000;

/**
 * Joins the blocks that fit GitHub's limit, and adds `leftOut` if any did not. A block is never cut, since half a table
 * or code block would break all that follows.
 */
export function withinLimit(blocks: readonly string[], leftOut: string, limit = MAX_LENGTH): string {
  let room = limit - leftOut.length;
  const kept = blocks.filter((block) => {
    const needed = block === "" ? 0 : block.length + "\n\n".length;
    if (needed > room) return false;
    room -= needed;
    return true;
  });
  return paragraphs(kept.length < blocks.length ? [...kept, leftOut] : kept);
}

export function paragraphs(blocks: readonly string[]): string {
  return blocks.filter(Boolean).join("\n\n");
}
