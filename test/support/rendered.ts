import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
const textOf = (html: string) => html.replace(/<[^>]*>/g, "").replace(/&(lt|gt|quot|amp);/g, (name) => ENTITIES[name]);

/** Markdown as a reader gets it from a GFM renderer that lets raw HTML through. */
export function rendered(markdown: string) {
  const html = micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  return {
    html,
    text: textOf(html),
    /** The text in which GitHub looks for mentions, references and emoji. */
    outsideCode: textOf(html.replace(/<code[^>]*>.*?<\/code>/gs, " ")),
    tags: [...new Set([...html.matchAll(/<([!\w]+)/g)].map(([, name]) => name))].sort(),
    block: (language: string) => textOf(html.match(new RegExp(`language-${language}">(.*?)</code>`, "s"))?.[1] ?? ""),
  };
}
