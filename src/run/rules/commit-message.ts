import type { RunState } from "../state.ts";

const CONVENTIONAL = /^(?:feat|fix|docs|test|refactor|chore|build|ci|perf|style|revert)(?:\([^)]*\))?!?: /i;
const BUG = /\b(?:fix\w*|bugs?|crash\w*|fail\w*|broken|wrong|incorrect\w*|errors?|regression)\b/i;
const MAX_SUBJECT = 100;
const MAX_BODY = 1500;
const BODY_LINE = /\S.{0,71}(?= |$)|\S+/g;

export type CommitType = "feat" | "fix" | "test" | "docs" | "refactor" | "chore";

export function isConventional(subjects: readonly string[]): boolean {
  return subjects.filter((subject) => CONVENTIONAL.test(subject)).length > subjects.length / 2;
}

export function typeOfRequest({ title, labels }: { title: string; labels: readonly string[] }): "feat" | "fix" {
  return BUG.test([title, ...labels].join(" ")) ? "fix" : "feat";
}

/** One line of untrusted text that pings, closes and skips nothing, and is no trailer such as `Co-authored-by:`. */
function inert(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, " ")
    .replace(/(#|\bGH-)(?=\d)|@(?=\w)|:(?=\/\/)/gi, "$& ")
    .replace(/\[((?:skip|no) \w+|\w+ skip)\]/gi, "($1)")
    .replace(/(-by|skip-checks|BREAKING[ -]CHANGES?|Release-As) ?:/gi, "$1")
    .trim();
}

/** One line in the repository's convention. */
export function subjectOf(title: string, type: CommitType, conventional: boolean): string {
  const text = inert(title.slice(0, 4 * MAX_SUBJECT));
  const own = CONVENTIONAL.exec(text)?.[0] ?? "";
  const rest = text.slice(own.length) || "update";
  const prefix = own !== "" && (type === "feat" || type === "fix") ? own.toLowerCase() : `${type}: `;
  const subject = conventional
    ? prefix + rest.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase())
    : rest.replace(/^\p{Ll}(?=\p{Ll}* )/u, (letter) => letter.toUpperCase());
  return [...subject].length > MAX_SUBJECT ? `${[...subject].slice(0, MAX_SUBJECT - 1).join("")}…` : subject;
}

interface CommitParts {
  readonly title: string;
  readonly type: CommitType;
  readonly role: string;
  /** What the agent says that it changed, and why. It may be empty. */
  readonly explanation: string;
}

/** @param signOff adds the author's `Signed-off-by`, as projects with a Developer Certificate of Origin require. */
export function commitMessage(
  { title, type, role, explanation }: CommitParts,
  { id, author, conventionalCommits }: Pick<RunState, "id" | "author" | "conventionalCommits">,
  signOff: boolean,
): string {
  const cut = explanation.length > MAX_BODY ? `${explanation.slice(0, MAX_BODY)}…` : explanation;
  const paragraphs = [...cut.split(/\n\s*\n|\n(?=[-*] )/), `Written by the ${role} of Swarmgate run ${id}.`];
  return [
    subjectOf(title, type, conventionalCommits),
    ...paragraphs.map((paragraph) => inert(paragraph).match(BODY_LINE)?.join("\n")),
    signOff && `Signed-off-by: ${author.name} <${author.email}>`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
