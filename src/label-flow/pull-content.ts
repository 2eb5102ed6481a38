import { isBot } from "../config/accounts.ts";
import { readMergeBase } from "../github/diffs.ts";
import { readFailedChecks, readReviewFeedback } from "../github/feedback.ts";
import type { Repo } from "../github/repo.ts";
import type { Thread } from "../github/thread.ts";
import { lookUpWriters, type ThreadCommands } from "./read-commands.ts";
import { commandEvents, type LabelCommand } from "./rules/commands.ts";
import { stripHiddenContent } from "./rules/hidden-content.ts";
import type { RequestContent } from "./rules/run-request.ts";
import { commentsAtLabelTime, textAtLabelTime } from "./rules/text-at-label-time.ts";

export async function pullContent(
  repo: Repo,
  { thread, project, hasWriteAccess }: ThreadCommands,
  { kind, event }: LabelCommand,
  pull: NonNullable<Thread["pull"]>,
): Promise<RequestContent> {
  const base = await readMergeBase(repo, pull.baseTip, pull.head);
  if (base === null) return { reason: "the pull request has no history in common with its base." };
  const commits = { base, start: pull.head, branch: pull.branch, notes: [] };
  // A pull request's author can edit its text at any time. If they did so after the label, agents work without it.
  const { title, body } = textAtLabelTime(thread, [event]) ?? { title: `Pull request ${thread.number}`, body: "" };
  if (kind === "review") return { ...commits, title, body };
  if (pull.branch === thread.defaultBranch.name) return { reason: "Swarmgate never pushes to the default branch." };

  const { reviews, committedAt } = await readReviewFeedback(repo, thread.number);
  // Unlike a review thread, a comment cannot be resolved. It counts as addressed once a `swarm:fix` label and then a
  // commit have followed it.
  const lastFix = commandEvents(thread).findLast(
    ({ kind, label, by, at }) =>
      kind === "labeled" && label === event.label && hasWriteAccess(by) && at < Math.min(event.at, committedAt),
  );
  const comments = thread.comments.filter(({ at }) => at > (lastFix?.at ?? 0));
  const commenterCanWrite = await lookUpWriters(repo, project, [...reviews, ...comments]);
  const swarmReviewers = reviews
    .filter(({ body }) => body.startsWith("**Swarm review"))
    .map(({ by }) => by)
    .filter((by) => by !== null && isBot(by));
  const feedback = [
    ...commentsAtLabelTime(reviews, (login) => commenterCanWrite(login) || swarmReviewers.includes(login), 0, event),
    ...commentsAtLabelTime(comments, commenterCanWrite, 0, event),
    ...(await readFailedChecks(repo, pull.head)).map(stripHiddenContent),
  ];
  if (feedback.length === 0)
    return { reason: "there is no open feedback from anyone with write access, and no check has failed." };
  const request = [`Address this feedback on the pull request "${title}", and change nothing else.`, ...feedback];
  return { ...commits, title: "Address the review feedback", body: request.join("\n\n") };
}
