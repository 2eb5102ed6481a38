import * as z from "zod";
import type { TextVersion } from "../gate/facts.ts";
import type { Repo } from "./repo.ts";
import { ACTOR, actor, time } from "./schemas.ts";
import type { PullState } from "./snapshot.ts";

/** GitHub keeps no more versions than this: the first, and the latest ones. It drops those in between. */
const MAX_VERSIONS = 100;

const QUERY = `query Descriptions($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
  pullRequest(number: $number) {
    userContentEdits(first: ${MAX_VERSIONS}) { nodes { editedAt deletedAt diff editor ${ACTOR} } } } } }`;

// In spite of its name, `diff` is the whole text after the edit.
const version = z
  .object({ editedAt: time, deletedAt: time.nullable(), diff: z.string().nullable(), editor: actor })
  .transform(({ editedAt: at, deletedAt, diff, editor: by }): TextVersion => {
    return { by, at, text: deletedAt === null ? (diff ?? "") : null };
  });

const schema = z.object({
  repository: z.object({
    pullRequest: z.object({ userContentEdits: z.object({ nodes: z.array(version) }).nullable() }),
  }),
});

/** Every version of a pull request's description, oldest first. One that was never edited costs no request. */
export async function readDescriptions(repo: Repo, { pull, descriptionEditedAt }: PullState): Promise<TextVersion[]> {
  const opening = { by: pull.author, at: pull.openedAt };
  if (descriptionEditedAt === null) return [{ ...opening, text: pull.description }];

  const { repository } = await repo.graphql(QUERY, { number: pull.number }, schema);
  const versions = repository.pullRequest.userContentEdits?.nodes.toReversed() ?? [];
  const [first = { ...opening, text: null }, ...later] = versions;
  const dropped = versions.length >= MAX_VERSIONS ? [{ ...opening, text: null }] : [];
  // The description may have been edited again between the two requests.
  const current =
    versions.at(-1)?.text === pull.description ? [] : [{ by: null, at: descriptionEditedAt, text: pull.description }];
  return [first, ...dropped, ...later, ...current];
}
