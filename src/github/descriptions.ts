import * as z from "zod";
import type { TextVersion, ThreadText } from "../gate/facts.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { ACTOR, actor, time } from "./schemas.ts";
import type { PullState } from "./snapshot.ts";

/** GitHub keeps no more versions than this: the first, and the latest ones. It drops those in between. */
const MAX_VERSIONS = 100;

const FIELDS = `title body createdAt lastEditedAt author ${ACTOR}
  userContentEdits(first: ${MAX_VERSIONS}) { nodes { editedAt deletedAt diff editor ${ACTOR} } }`;

const QUERY = `query Descriptions($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) {
  issueOrPullRequest(number: $number) { ... on Issue { ${FIELDS} } ... on PullRequest { ${FIELDS} } } } }`;

// In spite of its name, `diff` is the whole text after the edit.
const version = z
  .object({ editedAt: time, deletedAt: time.nullable(), diff: z.string().nullable(), editor: actor })
  .transform(({ editedAt: at, deletedAt, diff, editor: by }): TextVersion => {
    return { by, at, text: deletedAt === null ? (diff ?? "") : null };
  });

const schema = z.object({
  repository: z.object({
    issueOrPullRequest: z.object({
      title: z.string(),
      body: z.string(),
      createdAt: time,
      lastEditedAt: time.nullable(),
      author: actor,
      userContentEdits: z.object({ nodes: z.array(version) }).nullable(),
    }),
  }),
});

/** Every version of a pull request's description, oldest first. One that was never edited costs no request. */
export async function readDescriptions(repo: Repo, { pull, descriptionEditedAt }: PullState): Promise<TextVersion[]> {
  if (descriptionEditedAt === null) return [{ by: pull.author, at: pull.openedAt, text: pull.description }];
  const { descriptions } = await readText(repo, pull.number);
  // The description may have been edited again between the two requests.
  const isCurrent = descriptions.at(-1)?.text === pull.description;
  return [...descriptions, ...(isCurrent ? [] : [{ by: null, at: descriptionEditedAt, text: pull.description }])];
}

/** An issue's or pull request's title and descriptions. Null if it is deleted or the token may not see it. */
export function readThreadText(repo: Repo, number: number): Promise<ThreadText | null> {
  return nullOnStatus([403, 404], readText(repo, number));
}

async function readText(repo: Repo, number: number): Promise<ThreadText> {
  const { repository } = await repo.graphql(QUERY, { number }, schema);
  const { title, body, createdAt, lastEditedAt, author, userContentEdits } = repository.issueOrPullRequest;
  const opening = { by: author, at: createdAt };
  if (lastEditedAt === null) return { title, descriptions: [{ ...opening, text: body }] };

  const versions = userContentEdits?.nodes.toReversed() ?? [];
  const [first = { ...opening, text: null }, ...later] = versions;
  const dropped = versions.length >= MAX_VERSIONS ? [{ ...opening, text: null }] : [];
  return { title, descriptions: [first, ...dropped, ...later] };
}
