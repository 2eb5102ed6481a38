import * as z from "zod";
import { isBot } from "../config/accounts.ts";
import { readAllPages } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";

const commentsSchema = z.array(
  z.object({
    body: z.string(),
    in_reply_to_id: z.number().nullish(),
    user: z.object({ login: z.string() }).nullable(),
  }),
);

/** The review threads in which a bot's reply starts with this marker, by the id of each thread's first comment. */
export async function readAnsweredThreads(
  { octokit, params }: Repo,
  number: number,
  marker: string,
): Promise<Set<number>> {
  const list = octokit.rest.pulls.listReviewComments;
  const comments = await readAllPages(octokit, list, { ...params, pull_number: number }, commentsSchema);
  return new Set(
    comments
      .filter(({ user, body }) => user !== null && isBot(user.login) && body.startsWith(marker))
      .flatMap(({ in_reply_to_id }) => in_reply_to_id ?? []),
  );
}

/** Does nothing if the thread has been deleted. @param commentId the thread's first comment. */
export async function replyToThread(
  { octokit, params }: Repo,
  number: number,
  commentId: number,
  body: string,
): Promise<void> {
  await nullOnStatus(
    [404],
    octokit.rest.pulls.createReplyForReviewComment({ ...params, pull_number: number, comment_id: commentId, body }),
  );
}
