import type { Repo } from "../github/repo.ts";
import type { Thread } from "../github/thread.ts";
import { commandAnswer } from "./render/command-answer.ts";
import { commandsToAnswer } from "./rules/comment-commands.ts";
import { createThreadCommentOnce, latestRunComment } from "./thread-comments.ts";

/**
 * Answers each `/swarm` comment that has no answer yet. The App, the gate's job and the authorise job may all do so:
 * the answer's marker names the comment, so only one answer stays.
 */
export async function answerComments(repo: Repo, thread: Thread): Promise<void> {
  for (const command of commandsToAnswer(thread, Date.now())) {
    const answer = commandAnswer(command, thread, latestRunComment(thread));
    await createThreadCommentOnce(repo, thread, `answer-${command.commentId}`, answer);
  }
}
