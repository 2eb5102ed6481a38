/** What a browser does not draw: format and tag characters, variation selectors, fillers and controls. */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const ENTITY = /&#(x[\da-f]{1,6}|\d{1,7});/gi;
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})(.*)/;

/** Markdown that renders as nothing, or only on hover, and what stays of it. */
const HIDDEN: readonly (readonly [RegExp, string])[] = [
  [/<!--[\s\S]*?(?:-->|$)|<\?[\s\S]*?(?:\?>|$)|<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<![A-Z][^>]*(?:>|$)/gi, ""],
  // A link definition that is a comment in disguise: its title, or its label when it leads nowhere.
  [/^ {0,3}\[[^\]\n]{1,1000}\]:[ \t]*(?:#|<>)(?:\s.*)?$/gm, ""],
  [/^( {0,3}\[[^\]\n^]{1,1000}\]:[ \t]*\S+)\s+["'(].*$/gm, "$1"],
  [/!\[[^\]\n]{0,1000}\]\(/g, "![]("],
  [/(\]\([^\s)]{1,2000})\s+(?:"[^"]{0,2000}"|'[^']{0,2000}')\)/g, "$1)"],
  [
    /<([a-z][\w-]{0,30})(?:\s+[\w:-]{1,50}=(?:"[^"]{0,5000}"|'[^']{0,5000}'|[^\s"'<>]{1,500})|\s+hidden){1,50}\s*\/?>/gi,
    "<$1>",
  ],
];

/** The text as the person who set the label saw it. Code blocks show all that they hold, so they stay whole. */
export function seenText(markdown: string): string {
  const lines = markdown.replace(/\r\n?/g, "\n").replace(UNSEEN, "").split("\n");
  let [seen, prose] = ["", ""];
  let fence: string | undefined;
  let inComment = false;
  for (const line of lines) {
    const [, marks, info = ""] = FENCE.exec(line) ?? [];
    if (fence !== undefined) {
      seen += `${line}\n`;
      if (marks?.startsWith(fence) && info.trim() === "") fence = undefined;
    } else if (marks !== undefined && !inComment) {
      // Only the first word after a fence shows, as colours.
      seen += `${withoutHidden(prose)}${marks}${/^[\w+#-]{0,20}/.exec(info.trim())?.[0]}\n`;
      [prose, fence] = ["", marks];
    } else {
      prose += `${line}\n`;
      const [opened, closed] = [line.lastIndexOf("<!--"), line.lastIndexOf("-->")];
      if (opened !== closed) inComment = opened > closed;
    }
  }
  return (seen + withoutHidden(prose)).trim();
}

function withoutHidden(prose: string): string {
  const unescaped = prose.replace(ENTITY, (entity, number: string) => {
    const point = Math.min(Number(`0${number}`), 0x10ffff);
    return String.fromCodePoint(point).replace(UNSEEN, "") === "" ? "" : entity;
  });
  return HIDDEN.reduce((text, [pattern, rest]) => text.replace(pattern, rest), unescaped);
}

export function seenTitle(title: string): string {
  return title.replace(UNSEEN, "").trim();
}
