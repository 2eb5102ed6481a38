import type { Repo } from "../github/repo.ts";
import { readAnsweredThreads, replyToThread } from "../github/thread-replies.ts";
import type { RunState } from "../run/state.ts";
import { renderReply, replyMarker } from "./render/review.ts";
import type { RunRequest } from "./rules/run-request.ts";

/**
 * Replies once in each review thread that the fix was given, and leaves resolving it to the reviewer. The run's state is
 * untrusted, so it supplies only words: the threads come from the run request.
 * @param branch where the fix was pushed. Undefined if it changed nothing.
 */
export async function answerThreads(
  repo: Repo,
  runRequest: RunRequest,
  state: RunState,
  branch: string | undefined,
): Promise<void> {
  const { number, threads = [] } = runRequest;
  // A run that stopped with nothing to show says so once, in its own comment.
  const hasResult = branch !== undefined || state.status === "no_change";
  if (threads.length === 0 || !hasResult) return;
  const answered = await readAnsweredThreads(repo, number, replyMarker(runRequest));
  // One at a time, as GitHub asks of requests that create content.
  for (const { name, commentId } of threads.filter((thread) => !answered.has(thread.commentId)))
    await replyToThread(repo, number, commentId, renderReply(runRequest, state, name, branch));
}
