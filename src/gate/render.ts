import { describeProblem, type Problem } from "../text/input-error.ts";
import { code, prose, table } from "../text/markdown.ts";
import { escapeInvisible } from "../text/terminal.ts";
import { ANY_WRITER } from "./rules/approvers.ts";
import { CHECK_NAME, type RequirementResult, type Verdict } from "./verdict.ts";
import { codeList, requirementName } from "./wording.ts";

/** GitHub allows 140 characters in a commit status, and 65,535 bytes in a check run's summary. */
const MAX_TITLE = 140;
const MAX_SUMMARY_BYTES = 60_000;
const MAX_APPROVALS = 100;
const MAX_ITEMS = 20;
const MAX_NEEDS = 3;

/** The verdict as the check shows it: a plain title for the merge box, and details in Markdown. */
export function renderCheck(verdict: Verdict): { state: Verdict["state"]; title: string; summary: string } {
  return { state: verdict.state, title: titleOf(verdict), summary: summaryOf(verdict) };
}

/** What the gate still needs, in a sentence or a few, for the plan comment. */
export function gateNeeds({ state, title, requirements }: Verdict): string[] {
  const open = state === "success" ? [] : requirements.filter(({ met }) => !met);
  // With enough approvals, a set of code owners may still lack its own.
  const missingFor = ({ approvals, approved_by }: RequirementResult): number =>
    Math.max(approvals - approved_by.length, 1);
  // An approval that a rule needs also counts as one from any writer, so listing both would read as two.
  const isCovered = (one: RequirementResult): boolean =>
    one.approvers === ANY_WRITER.description &&
    open.some((other) => other.approvers !== one.approvers && missingFor(other) >= missingFor(one));
  const unmet = open.filter((one) => !isCovered(one));
  // A title that asks for approvals already names one requirement.
  const others = /\bNeeds \d/.test(title) && unmet.length === 1 ? [] : unmet;
  const missing = others.slice(0, MAX_NEEDS).map((one) => {
    const rule = one.kind === "rule" ? ` (${requirementName(one)})` : "";
    return `${missingFor(one)} from ${one.approvers}${rule}`;
  });
  const more = others.length > MAX_NEEDS ? [`${others.length - MAX_NEEDS} more, which the check lists`] : [];
  const approvals = missing.length > 0 ? [`Approvals still needed: ${[...missing, ...more].join("; ")}.`] : [];
  return title.startsWith("Needs ") && approvals.length > 0
    ? approvals
    : [`${title.replace(/\.$/, "")}.`, ...approvals];
}

function titleOf({ title, problems: [problem] }: Verdict): string {
  const whole = problem ? `${title}. ${describeProblem(problem)}` : title;
  // GitHub refuses a status that has characters beyond the Basic Multilingual Plane.
  const plain = escapeInvisible(whole.replaceAll("`", "")).replace(/[\u{10000}-\u{10ffff}]/gu, "?");
  return plain.length > MAX_TITLE ? `${plain.slice(0, MAX_TITLE - 1)}…` : plain;
}

function summaryOf({ title, approvals, next, notes, problems, requirements }: Verdict): string {
  const rows = approvals
    .slice(-MAX_APPROVALS)
    .map(({ by, counted, reason }) => [by === null ? "unknown" : code(by), counted ? "yes" : "no", prose(reason)]);
  const blocks = [
    prose(title),
    bullets(problems.map(problemLine)),
    next.length > 0 ? `### To turn it green\n\n${bullets(next.map(prose))}` : "",
    requirements.length > 0 ? `### Required\n\n${requirementsTable(requirements)}` : "",
    rows.length > 0 ? `### Approvals\n\n${table(["From", "Counted", "Why"], rows)}` : "",
    approvals.length > rows.length ? `${approvals.length - rows.length} earlier reviews are left out.` : "",
    notes.length > 0 ? `### Why\n\n${bullets(notes.map(prose))}` : "",
  ];
  let bytesLeft = MAX_SUMMARY_BYTES;
  return blocks
    .filter(Boolean)
    .map((block) => {
      if (Buffer.byteLength(block) > bytesLeft)
        return "A section is left out for its length. `swarmgate gate` prints it.";
      bytesLeft -= Buffer.byteLength(block);
      return block;
    })
    .join("\n\n");
}

function requirementsTable(requirements: readonly RequirementResult[]): string {
  const rows = requirements.map((requirement) => requirementCells(requirement).map(prose));
  return table(["For", "Because", "Needs", "State"], rows);
}

function requirementCells(requirement: RequirementResult): [name: string, why: string, needs: string, state: string] {
  const { why, approvals, approvers, met, approved_by, could_approve } = requirement;
  const soFar = approved_by.length > 0 ? `; approved by ${codeList(approved_by)}` : "";
  const could = could_approve.length > 0 ? `; ${codeList(could_approve)} could approve` : "";
  const state = met ? `met by ${codeList(approved_by)}` : `not met${soFar}${could}`;
  return [requirementName(requirement), why, `${approvals} from ${approvers}`, state];
}

function problemLine({ file, line, message }: Problem): string {
  return file === undefined
    ? prose(message)
    : `${code(line === undefined ? file : `${file}:${line}`)}: ${prose(message)}`;
}

function bullets(items: readonly string[]): string {
  const more = items.length > MAX_ITEMS ? [`${items.length - MAX_ITEMS} more`] : [];
  return [...items.slice(0, MAX_ITEMS), ...more].map((item) => `- ${item}`).join("\n");
}

/** The verdict for a terminal or a log. */
export function renderVerdictText({ state, title, approvals, next, notes, problems, requirements }: Verdict): string {
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", heading, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `${CHECK_NAME}: ${state}`,
    title,
    ...section("Problems", problems.map(describeProblem)),
    ...section(
      "Required",
      requirements
        .map(requirementCells)
        .map(([name, why, needs, progress]) => `${needs}, for ${name} (${why}): ${progress}`),
    ),
    ...section(
      "Approvals",
      approvals.map(
        ({ by, counted, reason }) => `${by ?? "unknown"}: ${counted ? "counted" : "not counted"} (${reason})`,
      ),
    ),
    ...section("To turn it green", next),
    ...section("Why", notes),
  ]
    .map(escapeInvisible)
    .join("\n");
}
