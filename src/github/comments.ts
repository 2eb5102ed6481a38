import * as z from "zod";
import type { PullComment } from "./pull-lists.ts";
import { nullOnStatus, type Repo } from "./repo.ts";

/** One of the comments that Swarmgate keeps, found again by its author and by a marker on its first line. */
interface KeptComment {
  readonly topic: string;
  readonly body: string;
  /** False: correct it if it is there, but start none. */
  readonly wanted: boolean;
}

const COMMENT = "/repos/{owner}/{repo}/issues/comments/{comment_id}";

export function markerOf(topic: string): string {
  return `<!-- swarmgate:${topic} -->`;
}

/** Leaves exactly one comment on the topic among `own`, oldest first. Returns whether it wrote. */
export async function upsertComment(
  repo: Repo,
  number: number,
  own: readonly PullComment[],
  comment: KeptComment,
): Promise<boolean> {
  const marker = markerOf(comment.topic);
  const body = `${marker}\n${comment.body}`.trim();
  const [first, ...extras] = own.filter((candidate) => candidate.body.startsWith(marker));
  // Two evaluations that race may both create one. Each then keeps the oldest.
  for (const { id } of extras)
    await nullOnStatus([404], repo.rest(`DELETE ${COMMENT}`, { comment_id: id }, z.unknown()));

  if (first ? first.body.trim() === body : !comment.wanted) return extras.length > 0;
  await (first
    ? nullOnStatus([404], repo.rest(`PATCH ${COMMENT}`, { comment_id: first.id, body }, z.unknown()))
    : repo.rest(
        "POST /repos/{owner}/{repo}/issues/{issue_number}/comments",
        { issue_number: number, body },
        z.unknown(),
      ));
  return true;
}
