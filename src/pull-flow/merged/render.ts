import { CHECK_NAME, type Verdict } from "../../gate/verdict.ts";
import { requirementName, shortSha } from "../../gate/wording.ts";
import { describeProblem } from "../../text/input-error.ts";
import { prose } from "../../text/markdown.ts";
import type { JudgedMerge } from "./judge-merge.ts";

const MAX_COMMENT_ITEMS = 20;

/** What kept the check from being green, as sentences. Empty unless the gate was bypassed. */
export function whatWasMissing({ outcome, verdict, unknown, rulesKnown, context }: JudgedMerge): string[] {
  if (outcome !== "bypassed") return [];
  const { title, problems, requirements } = verdict;
  const headline = `${title.replace(/\.$/, "")}.`;
  const lacksOnlyApprovals = title.includes("Needs ");
  // With a gap, the gate asks for one more approval, and refuses those that it cannot verify. It may not have done so then.
  if (unknown.length > 0) {
    const isCertain = rulesKnown ? !lacksOnlyApprovals : context.facts.pull.draft;
    return [isCertain ? headline : "Too few independent approvals."];
  }
  const unmet = requirements
    .filter(({ met }) => !met)
    .map((it) => `Not met: ${it.approvals} from ${it.approvers}, for ${requirementName(it)}.`);
  const isInHeadline = lacksOnlyApprovals && unmet.length === 1;
  return [headline, ...problems.map(describeProblem), ...(isInHeadline ? [] : unmet), ...uncountedReviews(verdict)];
}

export function whatIsUnknown({ unknown }: JudgedMerge): string[] {
  return unknown.map((gap) => `GitHub does not show ${gap}.`);
}

export function uncountedReviews({ approvals }: Verdict): string[] {
  return approvals
    .filter(({ counted }) => !counted)
    .map(({ by, reason }) => `The review by \`${by ?? "ghost"}\` is not counted: ${reason}.`);
}

function whoMerged({ merge: { by, commit } }: JudgedMerge): string {
  return `Merged by ${by === null ? "a deleted account" : `\`${by}\``}${commit === null ? "" : ` as ${shortSha(commit)}`}`;
}

/** What `swarmgate gate` says of a merged pull request. */
export function mergeVerdict(judged: JudgedMerge): Verdict {
  const { outcome, verdict } = judged;
  const [missing] = whatWasMissing(judged);
  const summaries = {
    approved: { state: "success", title: `${whoMerged(judged)}. ${verdict.title}` },
    bypassed: { state: "failure", title: `${whoMerged(judged)}, bypassing the gate. ${missing?.replace(/\.$/, "")}` },
    unknown: { state: "pending", title: `${whoMerged(judged)}. Whether the gate held is unknown` },
  } as const;
  const notes = [
    ...whatIsUnknown(judged),
    ...verdict.notes,
    "This is the verdict at the merge, but with today's permissions and teams.",
  ];
  const requirements = verdict.requirements.map((requirement) => ({ ...requirement, could_approve: [] }));
  return { ...verdict, ...summaries[outcome], next: [], notes, requirements };
}

/** For a pull request that was merged without a green check. */
export function renderBypassComment(judged: JudgedMerge): string {
  const merged = prose(`${whoMerged(judged)}.`);
  // This replaces a comment that was posted while GitHub did not yet show all the facts.
  if (judged.outcome === "approved") return `${merged} ${prose(judged.verdict.title)}, so the gate's rules were met.`;
  const [heading, items] =
    judged.outcome === "bypassed"
      ? ["What was missing:", whatWasMissing(judged)]
      : ["Swarmgate cannot confirm an independent approval:", whatIsUnknown(judged)];
  return [
    `**This pull request was merged while \`${CHECK_NAME}\` was not green.** ${merged} Somebody should review it now.`,
    heading,
    items
      .slice(0, MAX_COMMENT_ITEMS)
      .map((item) => `- ${prose(item)}`)
      .join("\n"),
  ].join("\n\n");
}
