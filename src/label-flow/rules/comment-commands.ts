import { isBot } from "../../config/accounts.ts";
import type { Thread } from "../../github/thread.ts";
import type { Time } from "../../primitives.ts";

/** An older comment gets no answer: its author is not waiting for one. */
const MAX_COMMENT_AGE_MS = 3 * 86_400_000;
/** Anyone may comment, and answers use the rate limit that the gate needs. */
const MAX_ANSWERS = 5;

export interface CommentCommand {
  readonly commentId: number;
  readonly by: string;
  /** The word after `/swarm`, in lower case. Empty if there is none. */
  readonly word: string;
}

/** The word after `/swarm` in a comment that starts with it. Undefined for any other comment. */
export function commentCommandOf(body: string): string | undefined {
  return /^\/swarm(?![\w/.-])[\s:]*([\w-]{0,30})/i.exec(body.trim())?.[1]?.toLowerCase();
}

/** People's latest commands. `/swarm recheck` on a pull request is not among them, as the check is its answer. */
export function commandsToAnswer({ comments, pull }: Thread, now: Time): CommentCommand[] {
  return comments
    .flatMap(({ id, by, body, at }) => {
      const word = commentCommandOf(body);
      if (word === undefined || by === null || isBot(by) || now - at >= MAX_COMMENT_AGE_MS) return [];
      return pull && word === "recheck" ? [] : [{ commentId: id, by, word }];
    })
    .slice(-MAX_ANSWERS);
}
