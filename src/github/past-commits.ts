import { LRUCache } from "lru-cache";
import * as z from "zod";
import { COMMITS_PER_FILE, type PastCommit, type PastCommits } from "../plan/review/past-commits.ts";
import type { Oid } from "../primitives.ts";
import type { Repo } from "./repo.ts";
import { ACTOR, actor, time } from "./schemas.ts";

/** GitHub gives a query ten seconds. */
const TIMEOUT_MS = 12_000;
const MAX_CACHED_CHARACTERS = 10_000_000;
/** Asking for each commit's parents would make the query cost twenty times as many points. */
const MERGE = /^Merge (?:(?:remote-tracking )?branch |pull request #)/;

const commit = z
  .object({ oid: z.string(), message: z.string(), committedDate: time, author: z.object({ user: actor }).nullable() })
  .transform(({ oid, message, committedDate, author }): PastCommit => {
    const login = author?.user;
    return { id: oid, message, date: committedDate, author: login ? { login, name: login } : null };
  });

const replySchema = z.object({
  repository: z.object({
    tip: z.object({ committedDate: time }),
    files: z.record(z.string(), z.object({ nodes: z.array(commit) })),
  }),
});

/** Most events of a pull request ask the same question as the one before. */
const answers = new LRUCache<string, PastCommits>({
  maxSize: MAX_CACHED_CHARACTERS,
  sizeCalculation: ({ byPath }, key) =>
    [...byPath.values()].flat().reduce((sum, { id, message }) => sum + id.length + message.length, key.length),
});

/** The latest commits to each path, from `tip` backwards, in one request. */
export async function readPastCommits(repo: Repo, tip: Oid, paths: readonly string[]): Promise<PastCommits> {
  const key = JSON.stringify([repo.fullName, tip, paths]);
  const known = answers.get(key);
  if (known) return known;

  const query = `query History($owner: String!, $name: String!, $tip: GitObjectID!, ${paths.map((_, i) => `$p${i}: String!`).join(", ")}) {
      repository(owner: $owner, name: $name) {
        tip: object(oid: $tip) { ... on Commit { committedDate } }
        files: object(oid: $tip) { ... on Commit {
          ${paths.map((_, i) => `p${i}: history(first: ${COMMITS_PER_FILE}, path: $p${i}) { nodes { ...Past } }`).join("\n")}
        } } } }
      fragment Past on Commit { oid message committedDate author { user ${ACTOR} } }`;
  const variables = Object.fromEntries(paths.map((path, i) => [`p${i}`, path]));
  // One try only: a history that is too slow once is too slow again, and the comment waits for it.
  const request = { signal: AbortSignal.timeout(TIMEOUT_MS) };
  const { repository } = replySchema.parse(
    await repo.octokit.graphql(query, { owner: repo.owner, name: repo.name, tip, ...variables, request }),
  );
  const commitsTo = (i: number): PastCommit[] =>
    repository.files[`p${i}`]?.nodes.filter(({ message }) => !MERGE.test(message)) ?? [];
  const past = { asOf: repository.tip.committedDate, byPath: new Map(paths.map((path, i) => [path, commitsTo(i)])) };
  answers.set(key, past);
  return past;
}
