import * as z from "zod";
import { CHECK_NAME } from "../gate/verdict.ts";
import type { Oid, Time } from "../primitives.ts";
import { readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { time } from "./schemas.ts";
import { COMMENT_FIELDS, type Comment, commentSchema } from "./thread.ts";

const MAX_CHECK_TEXT = 3000;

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
          comments: nodes(reviewTextSchema),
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
): Promise<{ reviews: Comment[]; committedAt: Time }> {
  const query = `query Feedback($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      commits(last: 1) { nodes { commit { committedDate } } }
      reviews(last: 100) { nodes { state publishedAt ${COMMENT_FIELDS} } }
      reviewThreads(last: 100) { nodes { isResolved path line comments(first: 30) { nodes { publishedAt ${COMMENT_FIELDS} } } } }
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
  const unresolved = [
    ...latest.filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED").flatMap(toComment),
    ...reviewThreads
      .filter(({ isResolved }) => !isResolved)
      .flatMap(({ path, line, comments }) =>
        comments.flatMap(toComment).map((comment) => ({ ...comment, place: line ? `${path}:${line}` : path })),
      ),
  ];
  return { reviews: unresolved, committedAt: commits[0]?.commit.committedDate ?? 0 };
}

const runsSchema = z.object({
  check_runs: z.array(
    z.object({
      name: z.string(),
      conclusion: z.string().nullable(),
      output: z.object({ title: z.string().nullable(), summary: z.string().nullable() }),
    }),
  ),
});
const statusSchema = z.object({
  statuses: z.array(z.object({ context: z.string(), state: z.string(), description: z.string().nullable() })),
});

/** Each failed check's name, with its title and summary or its description. */
export async function readFailedChecks({ octokit, params }: Repo, ref: Oid): Promise<string[]> {
  const [{ check_runs }, { statuses }] = await Promise.all([
    readReply(octokit.rest.checks.listForRef, { ...params, ref, per_page: 100 }, runsSchema),
    readReply(octokit.rest.repos.getCombinedStatusForRef, { ...params, ref, per_page: 100 }, statusSchema),
  ]);
  return [
    ...check_runs.map(({ name, conclusion: state, output }) => ({ name, state, text: [output.title, output.summary] })),
    ...statuses.map(({ context: name, state, description }) => ({ name, state, text: [description] })),
  ]
    .filter(({ name, state }) => name !== CHECK_NAME && ["failure", "error", "timed_out"].includes(state ?? ""))
    .map(({ name, text }) =>
      [`The check "${name}" failed.`, ...text].filter(Boolean).join("\n").slice(0, MAX_CHECK_TEXT),
    );
}
