/** The longest body that GitHub accepts. */
const MAX_BODY = 65_536;

/** Template hints, quoted release notes, logs and code. An unclosed block runs to the end, as it renders. */
const BLOCKS = /<!--[\s\S]*?(?:-->|$)|<details\b[\s\S]*?(?:<\/details>|$)|(```|~~~)[\s\S]*?(?:\1|$)/gi;

/** Link targets, addresses and tags. */
const MARKUP = /https?:\/\/\S+|<\/?[a-z][^<>\n]*>/gi;

const TEMPLATE_LINES = [
  /^#{1,6}\s/, // heading
  /^(\*\*|__)[^*_]+\1:?$/, // bold line used as a heading
  /^(?:[-*+]|\d{1,3}[.)])\s+\[[ x]?\]/i, // checklist item
  /^>/, // quotation or notice
  /^_no response_$/i, // empty field of an issue form
  /^[a-z-]{1,30}-by:/i, // commit trailer
];

/** A template's label in front of an answer, as in `**Security impact:** none`. */
const FIELD_LABEL = /^(?:[-*+] )?\*\*[^*]{1,80}(?:[:?]\*\*|\*\*:)/;

const UNDERLINE = /^(?:={3,}|-{3,})$/;

/** The lines of a body that its author wrote about this change, without what a template or a tool put there. */
export function ownWords(body: string): string[] {
  const lines = body
    .slice(0, MAX_BODY)
    .replace(BLOCKS, "\n")
    .split(/\r?\n/)
    .map((line) => line.trim());
  return lines
    .filter((line, at) => !TEMPLATE_LINES.some((pattern) => pattern.test(line)) && !UNDERLINE.test(lines[at + 1] ?? ""))
    .map((line) => line.replace(FIELD_LABEL, "").replace(MARKUP, " ").trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
}
