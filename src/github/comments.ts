import type { PullComment } from "./pull-lists.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";

/** A comment that Swarmgate keeps up to date. It finds it again by its author and by a marker on its first line. */
interface MarkedComment {
  readonly topic: string;
  readonly body: string;
  /** If false, an existing comment is updated, but no new one is created. */
  readonly wanted: boolean;
}

export function commentMarker(topic: string): string {
  return `<!-- swarmgate:${topic} -->`;
}

/**
 * Creates or updates the comment on a topic, and deletes duplicates. Returns whether it wrote anything.
 * @param ownComments Swarmgate's comments on this issue or pull request, oldest first.
 */
export async function upsertComment(
  { octokit, params }: Repo,
  number: number,
  ownComments: readonly PullComment[],
  comment: MarkedComment,
): Promise<boolean> {
  const marker = commentMarker(comment.topic);
  const body = `${marker}\n${comment.body}`.trim();
  const [oldest, ...duplicates] = ownComments.filter((candidate) => candidate.body.startsWith(marker));
  // Two jobs that race may each create the comment. Both then keep the oldest, so exactly one remains.
  for (const { id } of duplicates) {
    await nullOnStatus([404], octokit.rest.issues.deleteComment({ ...params, comment_id: id }));
  }

  if (oldest ? oldest.body.trim() === body : !comment.wanted) return duplicates.length > 0;
  if (oldest) await nullOnStatus([404], octokit.rest.issues.updateComment({ ...params, comment_id: oldest.id, body }));
  else await octokit.rest.issues.createComment({ ...params, issue_number: number, body });
  return true;
}

/** Edits a comment that may be another account's. False if it is gone, or GitHub forbids that. */
export async function editComment({ octokit, params }: Repo, id: number, body: string): Promise<boolean> {
  const edit = octokit.rest.issues.updateComment({ ...params, comment_id: id, body });
  return (await nullOnStatus([403, 404], edit)) !== null;
}

/** Deletes a comment that may be another account's. False if it is gone, or GitHub forbids that. */
export async function deleteComment({ octokit, params }: Repo, id: number): Promise<boolean> {
  return (await nullOnStatus([403, 404], octokit.rest.issues.deleteComment({ ...params, comment_id: id }))) !== null;
}
