const CONVENTIONAL = /^(?:feat|fix|docs|test|refactor|chore|build|ci|perf|style|revert)(?:\([^)]*\))?!?: /i;
const BUG = /\b(?:fix\w*|bugs?|crash\w*|fail\w*|broken|wrong|incorrect\w*|errors?|regression)\b/i;
const MAX_SUBJECT = 100;

export type CommitType = "feat" | "fix" | "test" | "docs" | "refactor" | "chore";

export function isConventional(subjects: readonly string[]): boolean {
  return subjects.filter((subject) => CONVENTIONAL.test(subject)).length > subjects.length / 2;
}

export function typeOfRequest({ title, labels }: { title: string; labels: readonly string[] }): "feat" | "fix" {
  return BUG.test([title, ...labels].join(" ")) ? "fix" : "feat";
}

/** One line in the repository's convention. It is made from untrusted text, so it pings, closes and skips nothing. */
export function subjectOf(title: string, type: CommitType, conventional: boolean): string {
  const text = title
    .slice(0, 4 * MAX_SUBJECT)
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, " ")
    .replace(/(#|\bGH-)(?=\d)|@(?=\w)|:(?=\/\/)/gi, "$& ")
    .replace(/\[((?:skip|no) \w+|\w+ skip)\]/gi, "($1)")
    .trim();
  const own = CONVENTIONAL.exec(text)?.[0] ?? "";
  const rest = text.slice(own.length) || "update";
  const prefix = own !== "" && (type === "feat" || type === "fix") ? own.toLowerCase() : `${type}: `;
  const subject = conventional
    ? prefix + rest.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase())
    : rest.replace(/^\p{Ll}(?=\p{Ll}* )/u, (letter) => letter.toUpperCase());
  return [...subject].length > MAX_SUBJECT ? `${[...subject].slice(0, MAX_SUBJECT - 1).join("")}…` : subject;
}
