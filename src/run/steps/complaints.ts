import type * as z from "zod";
import type { workResult } from "../answers.ts";
import type { Run } from "../run.ts";
import type { Failure } from "./turn-spec.ts";

// Whoever writes the code may not edit tests, snapshots or the runner's settings. It complains, and the tester does.

/** Without a limit, two agents could hand a test back and forth until the budget is gone. */
const MAX_COMPLAINTS = 3;
const MAX_PATHS = 50;
const NOTHING = /^\W*(?:(?:no|none|null|n\/?a|not applicable|false)\b.*)?$/is;

export type WorkResult = z.output<typeof workResult>;

/** Each file goes to the tester once. After that, the complaint is just the agent's failure or question. */
export function complaintAbout({ state }: Run, paths: readonly string[], reason: string): Failure | undefined {
  const sent = state.complaints.flat();
  const named = paths.slice(0, MAX_PATHS);
  if (state.complaints.length >= MAX_COMPLAINTS || named.every((path) => sent.includes(path))) return undefined;
  return {
    kind: "complaint",
    paths: named,
    error: `The tester is asked to look at ${named.join(", ")}.\n${reason}`.trim(),
  };
}

/** `faulty_test` is free text, such as "test/a.js:12, test/b.js" or a test's title. A word such as "none" names nothing. */
export function complaintIn(run: Run, { faulty_test }: WorkResult, notes: string): Failure | undefined {
  const text = faulty_test.slice(0, 5000).trim();
  if (NOTHING.test(text)) return undefined;
  const paths = text
    .split(/[\s,;`"']+/)
    .map((word) => word.replace(/(?::\d+)+$|[.:]$/, ""))
    .filter((word) => /\w(?:[/.]|::)\w|^\.\w|file$/.test(word));
  const named = paths.length > 0 ? [...new Set(paths)] : [text.slice(0, 200)];
  return complaintAbout(run, named, [named.join(", ") === text ? "" : text, notes].filter(Boolean).join("\n"));
}
