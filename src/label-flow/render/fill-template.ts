import { type LABELS, labelled } from "../../run/summary/markdown.ts";

type Part = keyof typeof LABELS | "issue";

/** The order of the parts, wherever the template does not say otherwise. */
const PARTS: readonly Part[] = ["problem", "change", "issue", "proof", "gaps", "lookFirst"];

/** Which part a heading asks for. The first match decides, so "What is the test plan?" gets the proof. */
const HEADINGS: readonly (readonly [Part | undefined, RegExp])[] = [
  // Only a person can answer these.
  [
    undefined,
    /check ?list|\b(?:types?|kind|category) of|(?:pr|change) type|type of|breaking|release note|change ?log|screenshot|user-facing|licen[cs]e|\bc?la\b|\bai\b|disclos|before|documentation|security|deploy|roll ?back/i,
  ],
  ["proof", /\btest|verif|validat|\bproof|\bqa\b/i],
  [
    "change",
    /descri|summar|overview|what (?:does |did )?(?:this|it|you)|what(?:'s| is| has| was)? (?:changed|new|done)/i,
  ],
  ["issue", /\b(?:issues?|tickets?|closes|fixes|resolves|references?|related)\b/i],
  ["problem", /\bwhy\b|motivation|problem|\bcause|background|rationale|purpose|current behaviou?r|^\W*context/i],
  ["change", /\bchanges?\b|solution|approach|implementation|new behaviou?r|^\W*(?:what|how)\W*$/i],
  ["gaps", /limitation|known|follow.?up|out of scope|not (?:done|included)/i],
  ["lookFirst", /review/i],
];

/** Comments and code blocks, in which nothing is a heading. One that is never closed runs to the end. */
const VERBATIM = /<!--[\s\S]*?(?:-->|$)|(?<=^|\n) {0,3}(```|~~~)[\s\S]*?(?:\n {0,3}\1[`~]*|$)/g;
/** A heading of either Markdown form, or a line that is bold apart from a remark in brackets, and is no sentence. */
const HEADING =
  /^(?: {0,3}#{1,6} +\S.*|(?:[*-] )?\*\*[^*\n]*[^*\n.!]\*\*(?: +\*?\(.*)?:? *|[^\s>|*-].*\n(?:={3,}|-{3,}) *)$/gm;
const BOX = /^([\t >]*(?:[-*+]|\d+[.)]) +)\[[ xX]\]/gm;
/** A line such as "Fixes #(issue)". The pull request has its own. */
const CLOSING_LINE = /^(?!.*(?:<!--|-->))[-* ]*(?:clos|fix|resolv)\w*\W{0,4}(?:issue:? ?)?#.*$/gim;
/** A line that asks its author for an answer, or holds a place for one. */
const PROMPT =
  /^[_*> ]*(?:please |briefly )?(?:describe|include|explain|provide|summari[sz]e|list|add|write|replace|give|link|tell)\b.*$|^[^-*\n].*\?[_* ]*$|^ *(?:[-*]|\d\.|\.{3}|TODO|TBD) *$/gim;

interface Section {
  readonly heading: string;
  readonly text: string;
}

/**
 * Puts each part under the template's heading that asks for it. A part with no such heading follows the one before it,
 * with a label of its own. The rest of the template stays for a person, with no box ticked.
 */
export function fillTemplate(template: string, parts: Readonly<Record<Part, readonly string[]>>): string[] {
  const sections = sectionsOf(template.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"));
  const asked = sections.map(partAskedFor);
  const answers = new Map<number, string[]>();
  let previous = asked.indexOf("change");
  for (const part of PARTS) {
    const own = asked.indexOf(part);
    const place = own >= 0 ? own : previous;
    if (part !== "issue") previous = place;
    const isAlone = own >= 0 && !answers.get(place)?.length;
    const blocks = part === "issue" || isAlone ? parts[part] : labelled(part, parts[part]);
    answers.set(place, [...(answers.get(place) ?? []), ...blocks]);
  }
  return [
    ...(answers.get(-1) ?? []),
    ...sections.flatMap(({ heading, text }, at) => {
      const answer = answers.get(at) ?? [];
      return [heading, ...answer, forPerson(text, answer.length > 0)];
    }),
  ].filter(Boolean);
}

function partAskedFor({ heading, text }: Section): Part | undefined {
  const part = HEADINGS.find(([, words]) => words.test(heading.replace(/\(.*/, "")))?.[0];
  // "Changes to core features" may head a mere checklist.
  const isChecklist =
    text.trim() !== "" &&
    text
      .trim()
      .split("\n")
      .every((line) => line.search(BOX) === 0);
  return isChecklist && part === "change" ? undefined : part;
}

/** The first section has no heading, and holds whatever comes before one. */
function sectionsOf(template: string): Section[] {
  const masked = template.replace(VERBATIM, (found) => found.replace(/[^\n]/g, " "));
  const headings = [...masked.matchAll(HEADING)].map(({ index, 0: line }) => ({
    start: index,
    end: index + line.trimEnd().length,
  }));
  return [{ start: 0, end: 0 }, ...headings].map(({ start, end }, at) => ({
    heading: template.slice(start, end),
    text: template.slice(end, headings[at]?.start),
  }));
}

/** The template's own text. Its comments and prompts tell an author what to write, so they go once that is written. */
function forPerson(text: string, isAnswered: boolean): string {
  const shown = text
    .replace(VERBATIM, (found, fence?: string) => {
      const end = fence ?? "-->";
      if (!fence && isAnswered) return "";
      return found.slice(3).includes(end) ? found : `${found}\n${end}`;
    })
    .replace(BOX, "$1[ ]")
    .replace(CLOSING_LINE, "")
    // An example such as "closes #1234" would close that issue.
    .replace(/\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +)(#\d+)/gi, "$1`$2`");
  return (isAnswered ? shown.replace(PROMPT, "") : shown).replace(/\n\s*\n/g, "\n\n").trim();
}
