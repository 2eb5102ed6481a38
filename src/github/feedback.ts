import * as z from "zod";
import type { Time } from "../primitives.ts";
import type { Repo } from "./repo.ts";
import { time } from "./schemas.ts";
import { COMMENT_FIELDS, type Comment, commentSchema } from "./thread.ts";

export interface ReviewThread {
  /** Its file and line, with a number added if an earlier thread has the same. */
  readonly name: string;
  /** Of its first comment. */
  readonly commentId: number;
  readonly comments: readonly Comment[];
}

const nodes = <T>(node: z.ZodType<T>): z.ZodType<T[]> =>
  z.object({ nodes: z.array(node) }).transform((list) => list.nodes);
/** `publishedAt` is null while the review is still a draft. */
const reviewTextSchema = commentSchema.extend({ publishedAt: time.nullable() });

const feedbackSchema = z.object({
  repository: z.object({
    pullRequest: z.object({
      commits: nodes(z.object({ commit: z.object({ committedDate: time }) })),
      reviews: nodes(reviewTextSchema.extend({ state: z.string() })),
      reviewThreads: nodes(
        z.object({
          isResolved: z.boolean(),
          path: z.string(),
          line: z.number().nullable(),
          comments: nodes(reviewTextSchema.extend({ fullDatabaseId: z.coerce.number() })),
        }),
      ),
    }),
  }),
});

/**
 * What reviewers still ask for: each one's latest review unless it approves, and the threads that are not resolved.
 * Also returns the date of the last commit.
 */
export async function readReviewFeedback(
  repo: Repo,
  number: number,
): Promise<{ reviews: Comment[]; threads: ReviewThread[]; committedAt: Time }> {
  const query = `query Feedback($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      commits(last: 1) { nodes { commit { committedDate } } }
      reviews(last: 100) { nodes { state publishedAt ${COMMENT_FIELDS} } }
      reviewThreads(last: 100) { nodes { isResolved path line comments(first: 30) { nodes { fullDatabaseId publishedAt ${COMMENT_FIELDS} } } } }
    } } }`;
  const { repository } = await repo.graphql(query, { number }, feedbackSchema);
  const { commits, reviews, reviewThreads } = repository.pullRequest;
  const toComment = ({
    author: by,
    body,
    publishedAt: at,
    lastEditedAt: editedAt,
  }: z.output<typeof reviewTextSchema>): Comment[] => (at === null ? [] : [{ by, body, at, editedAt }]);
  // A reply in a thread also appears as a review, with no text. It must not replace the reviewer's real one.
  const substantive = reviews.filter(({ state, body }) => state !== "COMMENTED" || body.trim() !== "");
  const latest = [...new Map(substantive.map((review) => [review.author, review])).values()];
  const seen = new Map<string, number>();
  const threads = reviewThreads.flatMap(({ isResolved, path, line, comments }) => {
    const [first] = comments;
    if (isResolved || !first) return [];
    const place = line ? `${path}:${line}` : path;
    const count = (seen.get(place) ?? 0) + 1;
    seen.set(place, count);
    const name = count === 1 ? place : `${place} (${count})`;
    const published = comments.flatMap(toComment).map((comment) => ({ ...comment, place: name }));
    return { name, commentId: first.fullDatabaseId, comments: published };
  });
  return {
    reviews: latest.filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED").flatMap(toComment),
    threads,
    committedAt: commits[0]?.commit.committedDate ?? 0,
  };
}
