import type { RunState } from "../state.ts";

/** The commit that the run's own work is measured from. What a merge of the base branch brought in is not its work. */
export function ownStart({ start, merge }: Pick<RunState, "start" | "merge">): string {
  return merge?.commit ?? start;
}

/** Whether the base branch still has to be merged, or its conflicts resolved. */
export function isMerging({ merge }: Pick<RunState, "merge">): boolean {
  return merge !== undefined && merge.conflicts === undefined;
}

/** A fix whose request holds no feedback only brings the pull request up to date. */
export function isMergeOnly({ merge, request }: Pick<RunState, "merge" | "request">): boolean {
  return merge !== undefined && request.body === "";
}

/** The request without the issue's comments and linked issues. */
export function ownRequest({ request, issueBody }: RunState): RunState["request"] {
  return { ...request, body: issueBody ?? request.body };
}

/** The hunks that the nearest tests do not notice, as `file:line`. Empty if the code has changed since they were found. */
export function untestedPlaces({ untested, head }: RunState): string[] {
  return untested?.head === head ? untested.hunks.map(({ file, line }) => `${file}:${line}`) : [];
}
