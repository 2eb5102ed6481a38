import * as z from "zod";
import { CHECK_NAME } from "../gate/verdict.ts";
import type { Oid, Time } from "../primitives.ts";
import type { Repo } from "./repo.ts";
import { time } from "./scalars.ts";
import type { Comment } from "./thread.ts";
import { REMARK, remarkSchema } from "./thread.ts";

const MAX_CHECK_TEXT = 3000;

const nodes = <T>(node: z.ZodType<T>): z.ZodType<T[]> =>
  z.object({ nodes: z.array(node) }).transform((list) => list.nodes);
const submitted = remarkSchema.extend({ publishedAt: time.nullable() });

const feedbackSchema = z.object({
  repository: z.object({
    pullRequest: z.object({
      commits: nodes(z.object({ commit: z.object({ committedDate: time }) })),
      reviews: nodes(submitted.extend({ state: z.string() })),
      reviewThreads: nodes(
        z.object({
          isResolved: z.boolean(),
          path: z.string(),
          line: z.number().nullable(),
          comments: nodes(submitted),
        }),
      ),
    }),
  }),
});

/**
 * What reviewers still ask for: each one's latest review unless it approves, and the threads that are not resolved.
 * With it comes the date of the last commit.
 */
export async function readReviewFeedback(
  repo: Repo,
  number: number,
): Promise<{ reviews: Comment[]; committedAt: Time }> {
  const query = `query Feedback($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      commits(last: 1) { nodes { commit { committedDate } } }
      reviews(last: 100) { nodes { state publishedAt ${REMARK} } }
      reviewThreads(last: 100) { nodes { isResolved path line comments(first: 30) { nodes { publishedAt ${REMARK} } } } }
    } } }`;
  const { repository } = await repo.graphql(query, { number }, feedbackSchema);
  const { commits, reviews, reviewThreads } = repository.pullRequest;
  const remark = ({
    author: by,
    body,
    publishedAt: at,
    lastEditedAt: editedAt,
  }: z.output<typeof submitted>): Comment[] => (at === null ? [] : [{ by, body, at, editedAt }]);
  const telling = reviews.filter(({ state, body }) => state !== "COMMENTED" || body.trim() !== "");
  const latest = [...new Map(telling.map((review) => [review.author, review])).values()];
  const open = [
    ...latest.filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED").flatMap(remark),
    ...reviewThreads
      .filter(({ isResolved }) => !isResolved)
      .flatMap(({ path, line, comments }) =>
        comments.flatMap(remark).map((one) => ({ ...one, place: line ? `${path}:${line}` : path })),
      ),
  ];
  return { reviews: open, committedAt: commits[0]?.commit.committedDate ?? 0 };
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

/** Each failed check's name, with what it says of itself. */
export async function readFailedChecks(repo: Repo, ref: Oid): Promise<string[]> {
  const [{ check_runs }, { statuses }] = await Promise.all([
    repo.rest("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", { ref, per_page: 100 }, runsSchema),
    repo.rest("GET /repos/{owner}/{repo}/commits/{ref}/status", { ref, per_page: 100 }, statusSchema),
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
