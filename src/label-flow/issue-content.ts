import { readIssueOrigin } from "../github/issues.ts";
import type { Repo } from "../github/repo.ts";
import { readBranchTip, readThread } from "../github/thread.ts";
import type { Artifact } from "../github/workflow-runs.ts";
import type { Time } from "../primitives.ts";
import { lookUpWriters, type ThreadCommands } from "./read-commands.ts";
import { baseLabelOf } from "./rules/base-label.ts";
import type { LabelCommand } from "./rules/commands.ts";
import {
  commentsBefore,
  describeAccount,
  discussionAtLabelTime,
  joinPassages,
  linkedPassage,
  type Passage,
  referencedNumbers,
} from "./rules/discussion.ts";
import { stripHiddenContent, stripInvisibleCharacters } from "./rules/hidden-content.ts";
import { issueBranch, type RequestContent, type RunRequest } from "./rules/run-request.ts";
import { type EventPayload, notesAtLabelTime, textAtLabelTime } from "./rules/text-at-label-time.ts";

const MAX_LINKED_ISSUES = 5;
/** A reference may turn out to be a pull request or an outsider's issue, and each costs a request. */
const MAX_REFERENCES = 15;

export async function issueContent(
  repo: Repo,
  threadCommands: ThreadCommands,
  command: LabelCommand,
  saved: Artifact | undefined,
  eventPayload: EventPayload | undefined,
): Promise<RequestContent> {
  const { thread, project, hasWriteAccess } = threadCommands;
  const { kind, event } = command;
  if (saved && event.at < saved.at)
    return { reason: "it was set while the run was at work. Read the result, then set it again." };
  // A saved run has its own copy of the text.
  const text = saved
    ? { title: stripInvisibleCharacters(thread.title), body: "" }
    : textAtLabelTime(thread, command.origin, eventPayload);
  if (!text)
    return { reason: "the issue was edited after the start label was set. Read it, then set the start label again." };

  const since = saved?.at ?? command.origin[0]?.at ?? 0;
  const commenterCanWrite = await lookUpWriters(repo, project, kind === "continue" ? thread.comments : []);
  const notes =
    kind === "continue"
      ? notesAtLabelTime(thread, (by) => commenterCanWrite(by) || hasWriteAccess(by), since, event)
      : [];
  if (!notes)
    return { reason: "a comment was edited after the label was set. Post it anew, then set the label again." };
  const baseBranch = await chosenBase(repo, threadCommands, command);
  if (baseBranch && "reason" in baseBranch) return baseBranch;
  const { tip } = baseBranch ?? thread.defaultBranch;
  return {
    ...text,
    ...(!saved && (await withDiscussion(repo, threadCommands, text.body, (command.origin[0] ?? event).at))),
    notes,
    baseBranch,
    base: tip,
    start: tip,
    branch: issueBranch(thread.number),
  };
}

/** The branch that a `base:` label names. Undefined if there is no such label. */
async function chosenBase(
  repo: Repo,
  { thread, project }: ThreadCommands,
  command: LabelCommand,
): Promise<RunRequest["baseBranch"] | { reason: string }> {
  const label = baseLabelOf(thread, command);
  if (!label || "reason" in label) return label;
  const { event, branch: name } = label;
  const refuse = (problem: string): { reason: string } => ({
    reason: `${problem} Remove or replace \`${event.spelling}\`, then set a start label again.`,
  });
  if (!(await lookUpWriters(repo, project, [event]))(event.by))
    return refuse(`only a person with write access may choose the base, and \`${event.by ?? "ghost"}\` is not one.`);
  if (`${name}-`.startsWith(`${issueBranch(thread.number)}-`))
    return refuse("the work itself may be pushed to that branch, so it cannot be the base.");
  const tip = name === "" ? undefined : await readBranchTip(repo, name);
  return tip === undefined ? refuse(`there is no branch \`${name}\` to use as the base.`) : { name, tip };
}

/** Adds the comments and the linked issues to the issue's own text. */
async function withDiscussion(
  repo: Repo,
  threadCommands: ThreadCommands,
  issueBody: string,
  labelledAt: Time,
): Promise<{ body: string } & Pick<RunRequest, "issueBody" | "linkedIssues" | "omissions">> {
  const { thread, project } = threadCommands;
  const comments = commentsBefore(thread.comments, labelledAt);
  const hasWriteAccess = await lookUpWriters(repo, project, [{ by: thread.author }, ...comments.latest]);
  const discussion = discussionAtLabelTime(comments, thread.author, hasWriteAccess, labelledAt);
  const own = { heading: `Issue by ${describeAccount(thread.author, thread.author, hasWriteAccess)}`, text: issueBody };
  const linked = await readLinkedIssues(repo, threadCommands, [own, ...discussion.passages], labelledAt);
  const added = [...discussion.passages, ...linked.passages.values()];
  const omissions = [...discussion.omissions, ...linked.omissions];
  if (added.length === 0) return { body: issueBody, omissions };
  return { body: joinPassages([own, ...added]), issueBody, linkedIssues: [...linked.passages.keys()], omissions };
}

/** The issues that these passages refer to, by number. Their own comments and references are not followed. */
async function readLinkedIssues(
  repo: Repo,
  { thread, project }: ThreadCommands,
  sources: readonly Passage[],
  labelledAt: Time,
): Promise<{ passages: Map<number, Passage>; omissions: string[] }> {
  const numbers = new Set(sources.flatMap(({ text }) => referencedNumbers(text, repo.fullName)));
  numbers.delete(thread.number);
  const passages = new Map<number, Passage>();
  const leftOut: string[] = [];
  for (const number of [...numbers].slice(0, MAX_REFERENCES)) {
    const opened = await readIssueOrigin(repo, number);
    if (!opened || opened.at > labelledAt) continue;
    if (passages.size === MAX_LINKED_ISSUES) {
      leftOut.push(`#${number} (past the limit of ${MAX_LINKED_ISSUES})`);
    } else if (opened.by === null || !(await lookUpWriters(repo, project, [opened]))(opened.by)) {
      leftOut.push(`#${number} (not by a writer)`);
    } else {
      const { title, body, editedAt } = await readThread(repo, number);
      const passage = linkedPassage(number, opened.by, stripInvisibleCharacters(title), stripHiddenContent(body));
      if ((editedAt ?? 0) < labelledAt) passages.set(number, passage);
      else leftOut.push(`#${number} (edited after the label)`);
    }
  }
  const omissions = leftOut.length > 0 ? [`The agents did not get these linked issues: ${leftOut.join(", ")}.`] : [];
  return { passages, omissions };
}
