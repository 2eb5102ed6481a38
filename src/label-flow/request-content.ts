import { isBot } from "../config/accounts.ts";
import { mergeBaseOf } from "../github/diffs.ts";
import { readFailedChecks, readReviewFeedback } from "../github/feedback.ts";
import type { Repo } from "../github/repo.ts";
import type { Thread } from "../github/thread.ts";
import type { Artifact } from "../github/workflow-runs.ts";
import { type ThreadCommands, writersAmong } from "./read-commands.ts";
import { commandEvents, type LabelCommand } from "./rules/commands.ts";
import { stripHiddenContent, stripInvisibleCharacters } from "./rules/hidden-content.ts";
import { issueBranch, type RunRequest } from "./rules/run-request.ts";
import {
  commentsAtLabelTime,
  type EventPayload,
  notesAtLabelTime,
  textAtLabelTime,
} from "./rules/text-at-label-time.ts";

/** What an order takes from its thread, or why there can be none. */
type Terms =
  (Pick<RunRequest, "base" | "start" | "branch"> & Omit<RunRequest["request"], "labels">) | { readonly why: string };

export async function issueTerms(
  repo: Repo,
  found: ThreadCommands,
  wish: LabelCommand,
  saved: Artifact | undefined,
  witness: EventPayload | undefined,
): Promise<Terms> {
  const { thread, project, isWriter: mayOrder } = found;
  const { kind, event } = wish;
  if (saved && event.at < saved.at)
    return { why: "it was set while the run was at work. Read the result, then set it again." };
  // A saved run has its own copy of the text.
  const text = saved
    ? { title: stripInvisibleCharacters(thread.title), body: "" }
    : textAtLabelTime(thread, wish.origin, witness);
  if (!text)
    return { why: "the issue was edited after the start label was set. Read it, then set the start label again." };

  const since = saved?.at ?? wish.origin[0]?.at ?? 0;
  const isWriter = await writersAmong(repo, project, kind === "continue" ? thread.comments : []);
  const notes = kind === "continue" ? notesAtLabelTime(thread, (by) => isWriter(by) || mayOrder(by), since, event) : [];
  if (!notes) return { why: "a comment was edited after the label was set. Post it anew, then set the label again." };
  const { tip } = thread.defaultBranch;
  return { ...text, notes, base: tip, start: tip, branch: issueBranch(thread.number) };
}

export async function pullTerms(
  repo: Repo,
  { thread, project, isWriter: mayOrder }: ThreadCommands,
  { kind, event }: LabelCommand,
  pull: NonNullable<Thread["pull"]>,
): Promise<Terms> {
  const base = await mergeBaseOf(repo, pull.baseTip, pull.head);
  if (base === null) return { why: "the pull request has no history in common with its base." };
  const place = { base, start: pull.head, branch: pull.branch, notes: [] };
  // Its author can rewrite the text at any time, and the work can do without it.
  const { title, body } = textAtLabelTime(thread, [event]) ?? { title: `Pull request ${thread.number}`, body: "" };
  if (kind === "review") return { ...place, title, body };
  if (pull.branch === thread.defaultBranch.name) return { why: "Swarmgate never pushes to the default branch." };

  const { reviews, committedAt } = await readReviewFeedback(repo, thread.number);
  // A comment cannot be resolved. It counts as dealt with once a fix has taken it up and a commit has followed.
  const lastFix = commandEvents(thread).findLast(
    ({ kind, label, by, at }) =>
      kind === "labeled" && label === event.label && mayOrder(by) && at < Math.min(event.at, committedAt),
  );
  const comments = thread.comments.filter(({ at }) => at > (lastFix?.at ?? 0));
  const isWriter = await writersAmong(repo, project, [...reviews, ...comments]);
  const isOurs = reviews
    .filter(({ body }) => body.startsWith("**Swarm review"))
    .map(({ by }) => by)
    .filter((by) => by !== null && isBot(by));
  const feedback = [
    ...commentsAtLabelTime(reviews, (login) => isWriter(login) || isOurs.includes(login), 0, event),
    ...commentsAtLabelTime(comments, isWriter, 0, event),
    ...(await readFailedChecks(repo, pull.head)).map(stripHiddenContent),
  ];
  if (feedback.length === 0)
    return { why: "there is no open feedback from anyone with write access, and no check has failed." };
  const request = [`Address this feedback on the pull request "${title}", and change nothing else.`, ...feedback];
  return { ...place, title: "Address the review feedback", body: request.join("\n\n") };
}
