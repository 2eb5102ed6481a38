// The part of a comment that shows a verification. It ends the comment, and its last line holds the record.

import { commentMarker } from "../../github/comments.ts";
import type { PullComment } from "../../github/pull-lists.ts";
import type { Snapshot } from "../../github/snapshot.ts";
import { commitLink, lineLink } from "../../plan/render/links.ts";
import { count } from "../../plan/render/sentences.ts";
import type { Oid } from "../../primitives.ts";
import { testLists, UNDECIDED_WORDS, VERDICT_WORDS } from "../../run/verify-change/render.ts";
import { code, details, paragraphs, prose, withinLimit } from "../../text/markdown.ts";
import { decodeRecord, encodeRecord, type VerifyRecord } from "./record.ts";

/** The topic of the comment that holds the section while no plan comment can. */
export const OWN_TOPIC = "verify";

const START = "<!-- swarmgate:verify-section -->";
/** Only the last line counts, since the plan quotes the change's lines, and one of those could look like it. */
const RECORD_LINE = /\n<!-- swarmgate:verify-record ([A-Za-z\d+/=]+) -->\s*$/;
const MAX_PART_LENGTH = 6000;
const LEFT_OUT = "Some lists were left out. The log has them.";

/** The pull request as it is now. */
export interface CurrentChange {
  readonly repositoryUrl: string;
  readonly head: Oid;
  /** Undefined if it is not known. */
  readonly mergeBase: Oid | undefined;
}

type StoredResult = NonNullable<VerifyRecord["result"]>;

export function isCurrent({ proof }: StoredResult, { head, mergeBase = proof.base }: CurrentChange): boolean {
  return proof.head === head && proof.base === mergeBase;
}

export function renderSection(record: VerifyRecord, current: CurrentChange): string {
  return `${START}\n\n${renderRecord(record, current)}\n\n<!-- swarmgate:verify-record ${encodeRecord(record)} -->`;
}

export function renderRecord({ result, problem }: VerifyRecord, current: CurrentChange): string {
  const { repositoryUrl } = current;
  const commit = problem && commitLink(problem.head, { repositoryUrl, head: problem.head, base: problem.head });
  return paragraphs([
    problem
      ? `**Verify: no result** for ${commit}. ${prose(problem.text)} ${logLink(problem.workflowRun, current)}`
      : "",
    result ? renderResult(result, current) : "",
  ]);
}

function logLink(workflowRun: number, { repositoryUrl }: CurrentChange): string {
  return `[Log](${repositoryUrl}/actions/runs/${workflowRun})`;
}

function renderResult(result: StoredResult, current: CurrentChange): string {
  const { proof, leftOut } = result;
  const location = { repositoryUrl: current.repositoryUrl, head: proof.head, base: proof.base };
  const link = (hunk: (typeof proof.untested)[number]): string => lineLink(hunk, location);
  const list = (heading: string, items: readonly string[], more = 0): string => {
    const lines = more > 0 ? [...items, `${more} more`] : items;
    return lines.length > 0 ? [`${heading}:`, ...lines.map((line) => `- ${line}`)].join("\n") : "";
  };
  const hunks = proof.tested + proof.untested.length + proof.undecided.length + leftOut.untested + leftOut.undecided;
  const tests = testLists(proof).map(({ heading, tests: ids }) => list(heading, ids.map(code)));
  const verdict = VERDICT_WORDS[proof.verdict].toLowerCase();
  const commit = commitLink(proof.head, location);
  const summary = [prose(proof.reason), hunks > 0 && `Tests notice ${proof.tested} of ${count(hunks, "changed hunk")}.`]
    .filter(Boolean)
    .join(" ");

  // The lists come worst news first, so the first one says what a broken change breaks.
  const shownTests = proof.verdict === "broken" ? 1 : 0;
  const main = withinLimit(
    [
      ...tests.slice(0, shownTests),
      list("No test fails when these are undone", proof.untested.map(link), leftOut.untested),
    ],
    LEFT_OUT,
    MAX_PART_LENGTH,
  );
  const undecided = proof.undecided.map((hunk) => `${link(hunk)} (${UNDECIDED_WORDS[hunk.reason]})`);
  const rest = withinLimit(
    [
      ...tests.slice(shownTests),
      leftOut.tests > 0 ? `The lists leave out ${count(leftOut.tests, "more test")}.` : "",
      list("Undecided", undecided, leftOut.undecided),
      ...proof.notes.map(prose),
    ],
    LEFT_OUT,
    MAX_PART_LENGTH,
  );
  const advice = `This is advice: the change's own code could forge it, so the gate ignores it. ${logLink(result.workflowRun, current)}`;

  if (isCurrent(result, current))
    return paragraphs([
      `**Verify: ${verdict}** at ${commit}. ${summary}`,
      main,
      details("Tests and notes", paragraphs([rest, advice])),
    ]);
  return paragraphs([
    `**Verify: stale.** The pull request has changed since ${commit}, which was ${verdict}. The label \`swarm:verify\` runs it again.`,
    details("The earlier result", paragraphs([summary, main, rest, advice])),
  ]);
}

/** A comment's body with this section in place of the one that it had. */
export function withSection(body: string, section: string): string {
  const start = RECORD_LINE.test(body) ? body.lastIndexOf(`\n${START}`) : -1;
  return `${(start < 0 ? body : body.slice(0, start)).trimEnd()}\n\n${section}`;
}

export function recordIn(comment: PullComment | undefined): VerifyRecord | undefined {
  const encoded = RECORD_LINE.exec(comment?.body ?? "")?.[1];
  return encoded === undefined ? undefined : decodeRecord(encoded);
}

interface Holders {
  readonly plan: PullComment | undefined;
  /** The verify workflow's own comment. */
  readonly own: PullComment | undefined;
  readonly record: VerifyRecord | undefined;
}

/**
 * The comments that can hold the section, and the latest record. The workflow's own comment is deleted once the plan
 * comment has the record, so while it exists it is the newer one.
 * @param planComments the comments among which to look for the plan.
 */
export function findRecord({ botComments, pullState }: Snapshot, planComments: readonly PullComment[]): Holders {
  const plan = planComments.findLast(({ body }) => body.startsWith(commentMarker("plan")));
  const own = botComments.findLast(
    ({ by, body }) =>
      (by === "github-actions[bot]" || by === pullState.self) && body.startsWith(commentMarker(OWN_TOPIC)),
  );
  return { plan, own, record: recordIn(own) ?? recordIn(plan) };
}
