import { isBot } from "../../config/accounts.ts";
import { commentMarker } from "../../github/comments.ts";
import type { NewReview } from "../../github/pull-writes.ts";
import type { Comment } from "../../github/thread.ts";
import { count } from "../../plan/render/sentences.ts";
import { runAttribution } from "../../project/outcomes/attribution.ts";
import type { Finding, RunState } from "../../run/state.ts";
import { findingPlace, STATUS_WORDS } from "../../run/summary/wording.ts";
import { code, paragraphs, prose, withinLimit } from "../../text/markdown.ts";
import type { RunRequest } from "../rules/run-request.ts";

const MAX_INLINE = 40;
const MAX_REPLIES = 4;

/** A finding is an inline comment where the diff shows its line, and else part of the review's body. */
export function renderReview(state: RunState, patches: ReadonlyMap<string, string>): NewReview {
  const findings = state.findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking));
  const inline = findings
    .filter(({ file, line }) => line !== null && patchShowsLine(patches.get(file) ?? "", line))
    .slice(0, MAX_INLINE);
  const blocking = findings.filter((finding) => finding.blocking).length;
  const tally = findings.length === 0 ? "no findings" : `${count(findings.length, "finding")}, ${blocking} blocking`;
  const rest = findings.filter((finding) => !inline.includes(finding));
  return {
    body: withinLimit(
      [
        `**Swarm review (${code(state.recipe)}): ${tally}.** Agents read this change and ran none of it. This is advice, and no approval.`,
        reviewMarker(state),
        state.status === "completed" ? "" : `The review is incomplete: it ${STATUS_WORDS[state.status]}.`,
        ...rest.map((finding) => `- ${finding.file ? `${code(findingPlace(finding))} ` : ""}${findingText(finding)}`),
      ],
      "More findings were left out to fit GitHub's limit.",
    ),
    comments: inline.map((finding) => ({ path: finding.file, line: finding.line ?? 1, body: findingText(finding) })),
  };
}

/** Lets a re-run of the publish job see that this review is already posted. */
export function reviewMarker(state: RunState): string {
  return commentMarker(`review-${runAttribution(state).run}`);
}

/**
 * The answer to one review thread. What was done is in the agents' words, and only the place of the work is Swarmgate's.
 * @param branch where the fix was pushed. Undefined if it changed nothing.
 */
export function renderReply(runRequest: RunRequest, state: RunState, name: string, branch: string | undefined): string {
  const replies = state.threads?.find((thread) => thread.name === name)?.replies.slice(-MAX_REPLIES) ?? [];
  const words = replies.map(({ role, text }) => `The ${prose(role.slice(0, 60))} says: ${prose(text)}`);
  const elsewhere = state.status === "completed" ? "The work" : "The work is unfinished. It";
  const place =
    branch === undefined
      ? "Nothing was changed."
      : branch === runRequest.branch
        ? ""
        : `${elsewhere} is on ${code(branch)}, and not in this pull request.`;
  return paragraphs([
    replyMarker(runRequest),
    ...(words.length > 0 ? words : ["No agent answered this thread, so do not take it as addressed."]),
    place,
  ]);
}

/** Lets a re-run of the publish job see that a thread has its reply. */
export function replyMarker({ eventKey }: RunRequest): string {
  return commentMarker(`reply-${eventKey}`);
}

export function isSwarmReply({ by, body }: Comment): boolean {
  return by !== null && isBot(by) && body.startsWith("<!-- swarmgate:reply-");
}

function findingText({ blocking, message, by }: Finding): string {
  return `${blocking ? "**Blocking:** " : ""}${prose(message)} (${prose(by)})`;
}

function patchShowsLine(patch: string, line: number): boolean {
  return [...patch.matchAll(/^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/gm)].some(
    ([, first, length = "1"]) =>
      Number.isInteger(line) && line >= Number(first) && line < Number(first) + Number(length),
  );
}
