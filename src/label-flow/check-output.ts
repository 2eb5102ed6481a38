import { stripVTControlCharacters } from "node:util";
import { withoutSecrets } from "../text/secrets.ts";

const MAX_EXCERPT = 6000;
const MAX_LINE = 400;
const MAX_ANNOTATIONS = 10;
/** How many lines are kept before and after one that names a failure. */
const CONTEXT = { before: 2, after: 12 };

const TIMESTAMP = /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/;
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
const STEP_START = /^(?=##\[group\]Run |Post job cleanup\.)/m;
const ERROR = "##[error]";
const FAILURE =
  /\b(?:FAIL(?:ED|URES?)?|ERROR|not ok|panic(?:ked)?|Traceback)\b|(?:[Ee]rror|Exception)(?::|\[| TS)|[✖✗×●]/;
/** Credentials of no well-known shape, which only their place gives away. Group 1 is kept. */
const CREDENTIALS = [
  /(\bauthorization: *(?:basic|bearer|token) +)\S+/gi,
  /(:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
  /((?:TOKEN|SECRET|PASSWORD|_KEY)(?:=|: ))\S{8,}/g,
];

export interface Annotation {
  readonly path: string;
  readonly line: number;
  readonly message: string;
}

/** The part of an Actions job's log that shows why it failed: the steps with an error, or else the end. */
export function logExcerpt(log: string): string {
  // A progress bar redraws its line after a carriage return, and only the last drawing stays visible.
  const lines = log.split(/\r*\n/).map((line) => line.replace(TIMESTAMP, "").split("\r").at(-1));
  const text = visible(lines.join("\n"));
  const failed = text.split(STEP_START).filter((step) => step.includes(ERROR));
  const shown = redacted(failed.length > 0 ? failed.map(withoutEnvironment).join("") : text)
    .split("\n")
    .map((line) => line.replace(/^##\[(?:end)?group\]/, "").replace(ERROR, "Error: "))
    .filter((line) => line.trim() !== "")
    .map(cut);
  return aroundFailures(shown).join("\n");
}

export function annotationLines(annotations: readonly Annotation[]): string[] {
  return annotations
    .slice(0, MAX_ANNOTATIONS)
    .map(({ path, line, message }) => cut(redacted(visible(`${path}:${line}: ${message}`)).replace(/\s+/g, " ")));
}

/** GitHub masks only the secrets that a workflow declared. */
export function redacted(text: string): string {
  return CREDENTIALS.reduce((rest, pattern) => rest.replace(pattern, "$1[redacted]"), withoutSecrets(text));
}

function visible(text: string): string {
  return stripVTControlCharacters(text).replace(INVISIBLE, "");
}

function cut(line: string): string {
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line;
}

/** A step opens with a group that lists its inputs and variables. Only the first line, its command, is kept. */
function withoutEnvironment(step: string): string {
  return step.replace(/^(##\[group\]Run .*\n)[\s\S]*?##\[endgroup\]/, "$1");
}

/** Half of the room goes to the end, where runners sum up, and the rest to the first lines that name a failure. */
function aroundFailures(lines: readonly string[]): string[] {
  const kept = new Set<number>();
  let room = MAX_EXCERPT;
  const keep = (indexes: readonly number[], floor: number): void => {
    for (const at of indexes.filter((one) => !kept.has(one))) {
      const cost = (lines[at]?.length ?? 0) + 1;
      if (room - cost < floor) return;
      room -= cost;
      kept.add(at);
    }
  };
  const all = [...lines.keys()];
  const near = all
    .filter((at) => FAILURE.test(lines[at] ?? ""))
    .flatMap((at) => all.slice(Math.max(0, at - CONTEXT.before), at + CONTEXT.after + 1));
  keep([...new Set([0, ...near])], MAX_EXCERPT / 2);
  keep(all.toReversed(), 0);
  return lines.flatMap((line, at) => (kept.has(at) ? line : kept.has(at - 1) ? "[lines left out]" : []));
}
