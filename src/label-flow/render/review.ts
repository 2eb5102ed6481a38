import { commentMarker } from "../../github/comments.ts";
import type { NewReview } from "../../github/pull-writes.ts";
import { count } from "../../plan/render/sentences.ts";
import { runAttribution } from "../../project/outcomes/attribution.ts";
import type { Finding, RunState } from "../../run/state.ts";
import { findingPlace, STATUS_WORDS } from "../../run/summary/wording.ts";
import { code, prose, withinLimit } from "../../text/markdown.ts";

const MAX_INLINE = 40;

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

function findingText({ blocking, message, by }: Finding): string {
  return `${blocking ? "**Blocking:** " : ""}${prose(message)} (${prose(by)})`;
}

function patchShowsLine(patch: string, line: number): boolean {
  return [...patch.matchAll(/^@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/gm)].some(
    ([, first, length = "1"]) =>
      Number.isInteger(line) && line >= Number(first) && line < Number(first) + Number(length),
  );
}
