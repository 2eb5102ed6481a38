import { threadReplies } from "../answers.ts";
import type { RunState } from "../state.ts";
import { keptText } from "./description.ts";

/** What a result says to each review thread, by the thread's name. Replies to threads that do not exist are dropped. */
function repliesIn({ threads = [] }: RunState, result: unknown): Map<string, string> {
  const replies = threadReplies.safeParse(result).data?.thread_replies ?? [];
  return new Map(
    replies
      .map(({ thread, reply }) => [thread.trim(), keptText(reply)] as const)
      .filter(([thread, text]) => text !== "" && threads.some(({ name }) => name === thread)),
  );
}

export function answersEveryThread(state: RunState, result: unknown): boolean {
  const { size } = repliesIn(state, result);
  return size > 0 && size === state.threads?.length;
}

/** Keeps the replies of an accepted turn. A role's later reply replaces its earlier one. */
export function recordReplies(state: RunState, role: string, result: unknown): void {
  const replies = repliesIn(state, result);
  for (const thread of state.threads ?? []) {
    const text = replies.get(thread.name);
    if (text) thread.replies = [...thread.replies.filter((reply) => reply.role !== role), { role, text }];
  }
}
