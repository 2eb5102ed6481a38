import { fromMarkdown } from "mdast-util-from-markdown";

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root | Root["children"][number];

/** What a browser does not draw: format and tag characters, variation selectors, fillers and controls. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const ENTITY = /&#(x[\da-f]{1,6}|\d{1,7});/gi;
/** Of the text after a code fence, only the first word has a visible effect: it chooses the syntax colours. */
const FENCE_INFO = /^((?:`{3,}|~{3,})[ \t]*[\w+#-]{0,20}).*/;
/** Emphasis is not parsed: it hides nothing, and a long run of `*` is slow to parse. */
const SYNTAX = { extensions: [{ disable: { null: ["attention"] } }] };

/** Quotes and lists nested deeper than anyone writes take minutes to parse, so the deeper marks are dropped. */
const TOO_DEEP =
  /^((?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]))){20})(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t])))+/gm;

/** HTML that renders as nothing. */
const HIDDEN = /<!--[\s\S]*?(?:-->|$)|<\?[\s\S]*?(?:\?>|$)|<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<![A-Z][^>]*(?:>|$)/gi;
/** A tag's attributes render as nothing, or only on hover. */
const TAG_WITH_ATTRIBUTES = /<(\/?[a-z][\w-]*)[\s/](?:"[^"]*"|'[^']*'|[^>])*?(?:>|$)/gi;
const ATTRIBUTE = /\s([\w-]+)=(?:"([^"]*)"|'([^']*)'|([^\s>]*))/g;

/** The text as the person who set the label saw it rendered. Code is displayed in full, so it is kept whole. */
export function stripHiddenContent(markdown: string): string {
  // Remove NUL, so that it can delimit placeholders for the kept text while the rest is searched for hidden HTML.
  const source = markdown
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF|\0/g, "")
    .replace(TOO_DEEP, "$1");
  const root = fromMarkdown(source, SYNTAX);
  const used = new Set(descendants(root).flatMap((node) => (node.type.endsWith("Reference") ? idOf(node) : [])));
  const kept: string[] = [];
  const keep = (text: string): string => `\0${kept.push(text) - 1}\0`;

  const rewrite = (node: Node): string => {
    const [from, to] = span(node);
    const text = source.slice(from, to);
    switch (node.type) {
      case "text":
        return keep(withoutInvisibleEntities(text));
      case "inlineCode":
        return keep(text);
      case "code":
        return keep(text.replace(FENCE_INFO, "$1"));
      case "image":
        return `![](${node.url})`;
      case "imageReference":
        return `![][${node.identifier}]`;
      case "definition":
        return used.delete(node.identifier) ? `[${node.label}]: ${node.url}` : "";
      case "link":
        return text.startsWith("<") ? keep(text) : `[${node.children.map(rewrite).join("")}](${node.url})`;
    }
    let [result, at] = ["", from];
    for (const child of childrenOf(node)) {
      result += source.slice(at, span(child)[0]) + rewrite(child);
      at = span(child)[1];
    }
    return result + source.slice(at, to);
  };

  return withoutInvisibleEntities(rewrite(root))
    .replace(HIDDEN, "")
    .replace(TAG_WITH_ATTRIBUTES, withoutAttributes)
    .replace(/\0(\d+)\0/g, (_mark, at: string) => kept[Number(at)] ?? "")
    .replace(INVISIBLE, "")
    .trim();
}

export function stripInvisibleCharacters(title: string): string {
  return title.replace(INVISIBLE, "").trim();
}

/** GitHub writes a pasted screenshot as `<img src>`. It is kept as Markdown's image, with only its address. */
function withoutAttributes(tag: string, name: string): string {
  const attributes = name.toLowerCase() === "img" ? [...tag.matchAll(ATTRIBUTE)] : [];
  const source =
    attributes
      .find(([, key]) => key?.toLowerCase() === "src")
      ?.slice(2)
      .join("") ?? "";
  return /^https?:\/\/[\w./:?=&%~+-]+$/.test(source) ? `![](${source})` : `<${name}>`;
}

const span = ({ position }: Node): [number, number] => [position?.start.offset ?? 0, position?.end.offset ?? 0];
const childrenOf = (node: Node): Node[] => ("children" in node ? node.children : []);
const descendants = (node: Node): Node[] => [node, ...childrenOf(node).flatMap(descendants)];
const idOf = (node: Node): string[] => ("identifier" in node ? [node.identifier] : []);

function withoutInvisibleEntities(text: string): string {
  return text.replace(ENTITY, (entity, number: string) => {
    const point = Math.min(Number(`0${number}`), 0x10ffff);
    return String.fromCodePoint(point).replace(INVISIBLE, "") === "" ? "" : entity;
  });
}
