import type { Change } from "../../change/change.ts";
import { stackOf } from "../../change/stack.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { Signal } from "../risk/risk.ts";

import { SIGNAL_RULES } from "../risk/signals/index.ts";
import { extractConstraints } from "./constraints.ts";
import { type Deliverable, mainDeliverable, sampleFiles } from "./deliverable.ts";
import { SearchableText, type Term, toTerms } from "./searchable-text.ts";
import { DOMAINS, EXPLORATION_WORDS, FEATURE_WORDS, IMPLIED, OBJECTIVES, TASK_TYPES } from "./vocabulary.ts";

const MAX_TITLE = 300;

/** Only the start of a body is scored. Every word can only add points, so a long body would match every persona. */
const MAX_SCORED_BODY = 2000;

/** A side remark in a title, such as "... with tests" or "... and update the docs". */
const PASSING_MENTION =
  /(?:\b(?:with|and|plus|including|also)|[,+&]) (?:(?:add|adds|added|update|updates|fix|write|its|the|a|some|new|more|unit|regression) ){0,3}(?:tests?|docs|documentation|coverage)\b/gi;

/** Nearly every description of a code change says how it was tested, which does not make it testing work. */
const HOW_IT_WAS_TESTED = /\b(?:test(?:s|ed|ing)?|coverage|fixtures?|e2e|end-to-end)\b/gi;

/** The package in "Bump passport-jwt from 3 to 4", whose name says nothing about the work. */
const BUMPED_PACKAGE = /(?<=\b(?:bump|bumps|update|upgrade) )(?:(?:dependency|module) \S+|\S+(?= (?:from|to|in) ))/gi;

const CI_DIRECTIVE = /\[(?:skip[ -]ci|ci[ -]skip|no ci)\]/gi;

/** A conventional prefix that rules out a feature, whatever verb follows. */
const MAINTENANCE_PREFIX = /^(?:build|chore|ci|docs|fix|perf|refactor|revert|style|test)[(:!]/i;

export type Objective = keyof typeof OBJECTIVES;
export type Domain = keyof typeof DOMAINS;
export type TaskType = keyof typeof TASK_TYPES | "general";

/** What routing knows about a change, prepared for matching against personas. */
export interface ChangeProfile {
  /** The title and labels: what its author says it is. */
  readonly headline: SearchableText;
  /** The headline and the diff's risk signals. It leaves out the body, which mentions many things in passing. */
  readonly headlineAndSignals: SearchableText;
  /** The headline, the body, and the diff's languages, frameworks and main signals. */
  readonly fullText: SearchableText;
  readonly deliverable: Deliverable;
  readonly signals: readonly Signal[];
  readonly type: TaskType;
  readonly objective: Objective;
  readonly domains: readonly Domain[];
  readonly constraints: readonly string[];
  /** `exploration` if the title or a label has one of `EXPLORATION_WORDS`. All other work is `delivery`. */
  readonly work: "delivery" | "exploration";
  readonly isFeature: boolean;
  readonly writesCode: boolean;
}

export const CODING_DOMAINS: readonly string[] = ["engineering", "design", "testing", "spatial"];

const taskTypes = compileTerms(TASK_TYPES);
const objectives = compileTerms(OBJECTIVES);
const domains = compileTerms(DOMAINS);
const implied = compileTerms(IMPLIED);
const featureWords = toTerms(FEATURE_WORDS);
const explorationWords = toTerms(EXPLORATION_WORDS);

export function profileChange(change: Change, signals: readonly Signal[]): ChangeProfile {
  const deliverable = mainDeliverable(change.files, signals);
  const isBump = change.kind === "diff" && !deliverable.hasSource && signals.some(({ id }) => id === "dependencies");
  const title = change.title.slice(0, MAX_TITLE);
  const body = authoredLines(change.body);
  const { languages, frameworks } = stackOf({ ...change, files: sampleFiles(change.files) });

  const labels = change.labels.filter((label) => !/^(swarm|persona)(:|$)/.test(normalizeLabel(label)));
  // Some projects title every version bump `refactor:`, so the word counts only if source code changed.
  const cleanTitle = change.kind === "diff" && !deliverable.hasSource ? title.replace(/^refactor\b/i, "") : title;
  const subject = isBump ? cleanTitle.replace(BUMPED_PACKAGE, "") : cleanTitle;
  const headlineParts = [subject.replace(CI_DIRECTIVE, "").replace(PASSING_MENTION, ""), ...labels];
  const literal = new SearchableText(headlineParts);
  headlineParts.push(...implied.filter(({ terms }) => literal.mentions(terms)).map(({ name }) => name));
  // The body of a version bump lists packages and their release notes.
  const bodyParts = (isBump ? [] : body)
    .join("\n")
    .slice(0, MAX_SCORED_BODY)
    .replace(deliverable.kind === "code" ? HOW_IT_WAS_TESTED : PASSING_MENTION, "")
    .split("\n");
  const conceptsOf = (some: readonly Signal[]): string[] => [
    ...some.flatMap(({ id }) => SIGNAL_RULES[id].routing?.concept ?? []),
    ...(deliverable.kind === "code" || deliverable.kind === "unknown" ? [] : [deliverable.kind]),
  ];
  const mainParts = [...headlineParts, ...conceptsOf(deliverable.mainSignals)];

  const headline = new SearchableText(headlineParts);
  const fullText = new SearchableText([...mainParts, ...bodyParts, ...languages, ...frameworks]);
  // In a diff, the body and the languages would outvote the subject. Only interface work is told apart by its stack.
  const isInterfaceWork = deliverable.mainSignals.some(({ id }) => id === "ui");
  const subjectParts = isInterfaceWork ? [...mainParts, ...languages, ...frameworks] : mainParts;
  const objective = detectObjective(headline);
  const work = headline.mentions(explorationWords) ? "exploration" : "delivery";
  const headlineAndSignals = new SearchableText([...headlineParts, ...conceptsOf(signals)]);
  const changeDomains = detectDomains(deliverable, headlineAndSignals, fullText);
  const isTechnical = changeDomains.length === 0 || changeDomains.some((domain) => CODING_DOMAINS.includes(domain));
  return {
    headline,
    headlineAndSignals,
    fullText,
    deliverable,
    signals,
    type: detectTaskType(change.kind === "diff" ? [new SearchableText(subjectParts), fullText] : [fullText]),
    objective,
    domains: changeDomains,
    constraints: extractConstraints([title, ...body]),
    work,
    isFeature: objective === "build" && headline.mentions(featureWords) && !MAINTENANCE_PREFIX.test(title),
    writesCode:
      change.kind === "issue"
        ? isTechnical && work === "delivery" && objective !== "review"
        : deliverable.hasSource || deliverable.kind === "tests",
  };
}

function compileTerms<K extends string>(table: Readonly<Record<K, readonly string[]>>): { name: K; terms: Term[] }[] {
  return (Object.keys(table) as K[]).map((name) => ({ name, terms: toTerms(table[name]) }));
}

/** The type with the most hits in the first of these texts that has any. */
function detectTaskType(texts: readonly SearchableText[]): TaskType {
  const ranked = texts.flatMap((text) =>
    taskTypes.map(({ name, terms }) => ({ name, hits: text.find(terms).length })).sort((a, b) => b.hits - a.hits),
  );
  return ranked.find(({ hits }) => hits > 0)?.name ?? "general";
}

function detectObjective(headline: SearchableText): Objective {
  const [first] = objectives
    .flatMap(({ name, terms }) => headline.find(terms).map((term) => ({ name, at: headline.position(term) })))
    .sort((a, b) => a.at - b.at);
  return first?.name ?? "build";
}

/** A body mentions many things in passing, so it is searched only if the title, labels and diff name no domain. */
function detectDomains(
  deliverable: Deliverable,
  headlineAndSignals: SearchableText,
  fullText: SearchableText,
): Domain[] {
  const domainsIn = (text: SearchableText): Domain[] =>
    domains.filter(({ terms }) => text.mentions(terms)).map(({ name }) => name);
  const found = domainsIn(headlineAndSignals);
  if (deliverable.kind === "code") {
    const isAllUi = deliverable.parts.every(({ topics }) => domainsIn(topics).includes("design"));
    return [...new Set<Domain>([isAllUi ? "design" : "engineering", ...found])];
  }
  if (deliverable.kind === "tests") return ["testing"];
  if (deliverable.kind !== "unknown") return [];
  return found.length > 0 ? found : domainsIn(fullText);
}

/** The longest body that GitHub accepts. */
const MAX_BODY = 65_536;

/** Template hints, quoted release notes, logs and code. An unclosed block runs to the end, as it does on GitHub. */
const IGNORED_BLOCKS = /<!--[\s\S]*?(?:-->|$)|<details\b[\s\S]*?(?:<\/details>|$)|(```|~~~)[\s\S]*?(?:\1|$)/gi;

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
function authoredLines(body: string): string[] {
  const lines = body
    .slice(0, MAX_BODY)
    .replace(IGNORED_BLOCKS, "\n")
    .split(/\r?\n/)
    .map((line) => line.trim());
  return lines
    .filter((line, at) => !TEMPLATE_LINES.some((pattern) => pattern.test(line)) && !UNDERLINE.test(lines[at + 1] ?? ""))
    .map((line) => line.replace(FIELD_LABEL, "").replace(MARKUP, " ").trim())
    .filter((line) => /[\p{L}\p{N}]/u.test(line));
}
