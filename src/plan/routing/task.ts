import type { Change } from "../../change/change.ts";
import { stackOf } from "../../change/stack.ts";
import { normalizeLabel } from "../../config/labels.ts";
import type { Signal } from "../risk/risk.ts";
import { SIGNAL_RULES } from "../risk/signals/index.ts";
import { constraintsOf } from "./constraints.ts";
import { type Deliverable, deliverableOf, sampled } from "./deliverable.ts";
import { ownWords } from "./own-words.ts";
import { DOMAINS, EXPLORATION_WORDS, FEATURE_WORDS, IMPLIED, OBJECTIVES, TASK_TYPES } from "./vocabulary.ts";
import { type Term, termsOf, Wording } from "./wording.ts";

const MAX_TITLE = 300;

/** A body says what it is about early on. Scores only add up, so a long one would otherwise match everybody. */
const MAX_SCORED_BODY = 2000;

/** "... with tests", "... and update the docs". */
const PASSING_MENTION =
  /(?:\b(?:with|and|plus|including|also)|[,+&]) (?:(?:add|adds|added|update|updates|fix|write|its|the|a|some|new|more|unit|regression) ){0,3}(?:tests?|docs|documentation|coverage)\b/gi;

/** Nearly every description of a code change says how it was tested, which does not make it testing work. */
const HOW_IT_WAS_TESTED = /\b(?:test(?:s|ed|ing)?|coverage|fixtures?|e2e|end-to-end)\b/gi;

const CI_DIRECTIVE = /\[(?:skip[ -]ci|ci[ -]skip|no ci)\]/gi;

/** A conventional prefix that rules out a feature, whatever verb follows. */
const MAINTENANCE_PREFIX = /^(?:build|chore|ci|docs|fix|perf|refactor|revert|style|test)[(:!]/i;

export type Objective = keyof typeof OBJECTIVES;
export type Domain = keyof typeof DOMAINS;
export type TaskType = keyof typeof TASK_TYPES | "general";

/** A change as casting reads it. */
export interface Task {
  /** The title and labels: what its author says it is. */
  readonly headline: Wording;
  /** The headline and the diff's signals: what the change is plainly about, whatever its body mentions. */
  readonly evident: Wording;
  /** The headline, the body, and the diff's languages, frameworks and signals. */
  readonly wording: Wording;
  readonly deliverable: Deliverable;
  readonly signals: readonly Signal[];
  readonly type: TaskType;
  readonly objective: Objective;
  readonly domains: readonly Domain[];
  readonly constraints: readonly string[];
  readonly work: "delivery" | "exploration";
  readonly isFeature: boolean;
  readonly writesCode: boolean;
}

export const CODING_DOMAINS: readonly string[] = ["engineering", "design", "testing", "spatial"];

const taskTypes = compile(TASK_TYPES);
const objectives = compile(OBJECTIVES);
const domains = compile(DOMAINS);
const implied = compile(IMPLIED);
const featureWords = termsOf(FEATURE_WORDS);
const explorationWords = termsOf(EXPLORATION_WORDS);

export function readTask(change: Change, signals: readonly Signal[]): Task {
  const title = change.title.slice(0, MAX_TITLE);
  const body = ownWords(change.body);
  const deliverable = deliverableOf(change.files, signals);
  const { languages, frameworks } = stackOf({ ...change, files: sampled(change.files) });

  const labels = change.labels.filter((label) => !/^(swarm|persona)(:|$)/.test(normalizeLabel(label)));
  // Some projects file every version bump under `refactor:`.
  const said = change.kind === "diff" && !deliverable.hasSource ? title.replace(/^refactor\b/i, "") : title;
  const stated = [said.replace(CI_DIRECTIVE, "").replace(PASSING_MENTION, ""), ...labels];
  const named = new Wording(stated);
  stated.push(...implied.filter(({ terms }) => named.mentions(terms)).map(({ name }) => name));
  const described = body
    .join("\n")
    .slice(0, MAX_SCORED_BODY)
    .replace(deliverable.kind === "code" ? HOW_IT_WAS_TESTED : PASSING_MENTION, "")
    .split("\n");
  const shown = signals.flatMap(({ id }) => SIGNAL_RULES[id].routing?.concept ?? []);
  if (deliverable.kind !== "code" && deliverable.kind !== "unknown") shown.push(deliverable.kind);

  const headline = new Wording(stated);
  const wording = new Wording([...stated, ...described, ...shown, ...languages, ...frameworks]);
  const objective = objectiveOf(headline);
  const work = headline.mentions(explorationWords) ? "exploration" : "delivery";
  const evident = new Wording([...stated, ...shown]);
  const taskDomains = domainsOf(deliverable, evident, wording);
  const isTechnical = taskDomains.length === 0 || taskDomains.some((domain) => CODING_DOMAINS.includes(domain));
  return {
    headline,
    evident,
    wording,
    deliverable,
    signals,
    type: taskTypeOf(wording),
    objective,
    domains: taskDomains,
    constraints: constraintsOf([title, ...body]),
    work,
    isFeature: objective === "build" && headline.mentions(featureWords) && !MAINTENANCE_PREFIX.test(title),
    writesCode:
      change.kind === "issue"
        ? isTechnical && work === "delivery" && objective !== "review"
        : deliverable.hasSource || deliverable.kind === "tests",
  };
}

function compile<K extends string>(table: Readonly<Record<K, readonly string[]>>): { name: K; terms: Term[] }[] {
  return (Object.keys(table) as K[]).map((name) => ({ name, terms: termsOf(table[name]) }));
}

function taskTypeOf(wording: Wording): TaskType {
  const [best] = taskTypes
    .map(({ name, terms }) => ({ name, hits: wording.find(terms).length }))
    .sort((a, b) => b.hits - a.hits);
  return best?.hits ? best.name : "general";
}

function objectiveOf(headline: Wording): Objective {
  const [first] = objectives
    .flatMap(({ name, terms }) => headline.find(terms).map((term) => ({ name, at: headline.position(term) })))
    .sort((a, b) => a.at - b.at);
  return first?.name ?? "build";
}

/** A body mentions much in passing, so it is asked only when the title, labels and diff name no domain. */
function domainsOf(deliverable: Deliverable, evident: Wording, everything: Wording): Domain[] {
  const named = (wording: Wording): Domain[] =>
    domains.filter(({ terms }) => wording.mentions(terms)).map(({ name }) => name);
  const found = named(evident);
  if (deliverable.kind === "code") {
    const isAllUi = deliverable.parts.every(({ about }) => named(about).includes("design"));
    return [...new Set<Domain>([isAllUi ? "design" : "engineering", ...found])];
  }
  if (deliverable.kind === "tests") return ["testing"];
  if (deliverable.kind !== "unknown") return [];
  return found.length > 0 ? found : named(everything);
}
