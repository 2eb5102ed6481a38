import { isBot } from "../config/accounts.ts";
import { readBaseName, readMergeBase } from "../github/diffs.ts";
import { type FailedCheck, readFailedChecks } from "../github/failed-checks.ts";
import { readReviewFeedback } from "../github/feedback.ts";
import type { Repo } from "../github/repo.ts";
import type { Comment, Thread } from "../github/thread.ts";
import { CHECK_OUTPUT_NOTICE, hasBaseMoved } from "../run/rules/fix-request.ts";
import { annotationLines, logExcerpt, redacted } from "./check-output.ts";
import { lookUpWriters, type ThreadCommands } from "./read-commands.ts";
import { isSwarmReply } from "./render/review.ts";
import { commandEvents, type LabelCommand } from "./rules/commands.ts";
import { stripHiddenContent, stripInvisibleCharacters } from "./rules/hidden-content.ts";
import type { RequestContent } from "./rules/run-request.ts";
import { commentsAtLabelTime, textAtLabelTime } from "./rules/text-at-label-time.ts";

const MAX_CHECK_TEXT = 3000;

export async function pullContent(
  repo: Repo,
  { thread, project, hasWriteAccess }: ThreadCommands,
  { kind, event }: LabelCommand,
  pull: NonNullable<Thread["pull"]>,
): Promise<RequestContent> {
  const base = await readMergeBase(repo, pull.baseTip, pull.head);
  if (base === null) return { reason: "the pull request has no history in common with its base." };
  const baseBranch = { name: await readBaseName(repo, thread.number), tip: pull.baseTip };
  const commits = { base, start: pull.head, branch: pull.branch, baseBranch, notes: [] };
  // A pull request's author can edit its text at any time. If they did so after the label, agents work without it.
  const { title, body } = textAtLabelTime(thread, [event]) ?? { title: `Pull request ${thread.number}`, body: "" };
  if (kind === "review") return { ...commits, title, body };
  if (pull.branch === thread.defaultBranch.name) return { reason: "Swarmgate never pushes to the default branch." };

  const { reviews, threads, committedAt } = await readReviewFeedback(repo, thread.number);
  const inThreads = threads.flatMap(({ comments }) => comments).filter((comment) => !isSwarmReply(comment));
  // Unlike a review thread, a comment cannot be resolved. It counts as addressed once a `swarm:fix` label and then a
  // commit have followed it.
  const lastFix = commandEvents(thread).findLast(
    ({ kind, label, by, at }) =>
      kind === "labeled" && label === event.label && hasWriteAccess(by) && at < Math.min(event.at, committedAt),
  );
  const comments = thread.comments.filter(({ at }) => at > (lastFix?.at ?? 0));
  const commenterCanWrite = await lookUpWriters(repo, project, [...reviews, ...inThreads, ...comments]);
  const swarmReviewers = reviews
    .filter(({ body }) => body.startsWith("**Swarm review"))
    .map(({ by }) => by)
    .filter((by) => by !== null && isBot(by));
  const fromReviewers = (all: readonly Comment[]): string[] =>
    commentsAtLabelTime(all, (login) => commenterCanWrite(login) || swarmReviewers.includes(login), 0, event);
  const reviewFeedback = fromReviewers([...reviews, ...inThreads]);
  const checks = await readFailedChecks(repo, pull.head);
  const feedback = [
    ...reviewFeedback,
    ...commentsAtLabelTime(comments, commenterCanWrite, 0, event),
    ...checks.map(checkSummary),
  ];
  if (feedback.length === 0) {
    return hasBaseMoved(base, pull.head, pull.baseTip)
      ? { ...commits, title: `Merge ${baseBranch.name} into the pull request "${title}"`, body: "" }
      : {
          reason:
            "there is no open feedback from anyone with write access, no check has failed, and the base has not moved.",
        };
  }

  // A thread gets an answer only if agents get to read some of it.
  const toAnswer = threads
    .filter(({ comments }) => fromReviewers(comments).some((entry) => reviewFeedback.includes(entry)))
    .map(({ name, commentId }) => ({ name, commentId }));
  const output = checks.flatMap(checkOutput);
  const request = [
    `Address this feedback on the pull request "${title}", and change nothing else.${askForReplies(toAnswer)}`,
    ...feedback,
    ...(output.length > 0 ? [CHECK_OUTPUT_NOTICE, ...output] : []),
  ];
  return { ...commits, threads: toAnswer, title: "Address the review feedback", body: request.join("\n\n") };
}

function askForReplies(threads: readonly { name: string }[]): string {
  if (threads.length === 0) return "";
  const names = threads.map(({ name }) => JSON.stringify(name)).join(", ");
  return ` The review threads are named ${names}. If your answer has \`result.thread_replies\`, give there each \`thread\` by its name, and as \`reply\` a sentence or two for the reviewer: what you did about it, or why you did nothing. The tester replies only to threads about tests.`;
}

function checkSummary({ name, text }: FailedCheck): string {
  const summary = redacted([`The check "${name}" failed.`, ...text].filter(Boolean).join("\n"));
  return stripHiddenContent(summary.slice(0, MAX_CHECK_TEXT));
}

function checkOutput({ name, annotations = [], log = "" }: FailedCheck): string[] {
  const parts = { Annotations: annotationLines(annotations).join("\n"), Log: logExcerpt(log) };
  return Object.entries(parts).flatMap(([kind, text]) =>
    text === "" ? [] : `${kind} of "${stripInvisibleCharacters(name)}":\n${text}`,
  );
}
