import { createHash } from "node:crypto";
import * as z from "zod";
import { normalizeLabel } from "../config/labels.ts";
import type { Login, Oid, Time } from "../primitives.ts";
import { OUTCOMES_TIP, outcomesTipSchema } from "./outcomes-branch.ts";
import { LABELS, type PullList, pageQuery } from "./pull-lists.ts";
import type { Repo } from "./repo.ts";
import { GitHubError } from "./retry.ts";
import { ACTOR, actor, allNodes, type Connection, connection, time } from "./schemas.ts";

const ACTOR_AND_TIME = `createdAt actor ${ACTOR}`;

const eventSchema = z.object({
  __typename: z.string(),
  id: z.string(),
  createdAt: time,
  actor,
  label: z.object({ name: z.string() }).optional(),
});

const EVENTS: PullList<z.output<typeof eventSchema>> = {
  field: "timelineItems",
  filter: "itemTypes: [LABELED_EVENT, UNLABELED_EVENT, RENAMED_TITLE_EVENT]",
  fields: `__typename ... on LabeledEvent { id ${ACTOR_AND_TIME} label { name } }
    ... on UnlabeledEvent { id ${ACTOR_AND_TIME} label { name } } ... on RenamedTitleEvent { id ${ACTOR_AND_TIME} }`,
  item: eventSchema,
};

export const COMMENT_FIELDS = `body createdAt lastEditedAt author ${ACTOR}`;
export const commentSchema = z.object({
  body: z.string(),
  createdAt: time,
  lastEditedAt: time.nullable(),
  author: actor,
});

const COMMENTS: PullList<Thread["comments"][number]> = {
  field: "comments",
  fields: `fullDatabaseId ${COMMENT_FIELDS}`,
  item: commentSchema
    .extend({ fullDatabaseId: z.coerce.number() })
    .transform(({ fullDatabaseId: id, body, createdAt: at, lastEditedAt: editedAt, author: by }) => ({
      id,
      by,
      body,
      at,
      editedAt,
    })),
};

const VARIABLES = "$owner: String!, $name: String!, $number: Int!, $after: String";
const threadQuery = (fields: string, pullFields = ""): string =>
  `thread: issueOrPullRequest(number: $number) { ... on Issue { ${fields} } ... on PullRequest { ${fields} ${pullFields} } }`;
const tipSchema = z.object({ target: z.object({ oid: z.string() }) });

const threadSchema = z.object({
  viewer: z.object({ login: z.string() }),
  repository: z.object({
    defaultBranchRef: tipSchema.extend({ name: z.string() }),
    outcomes: outcomesTipSchema,
    thread: z.object({
      closed: z.boolean(),
      author: actor,
      title: z.string(),
      body: z.string(),
      lastEditedAt: time.nullable(),
      labels: connection(LABELS.item),
      timelineItems: connection(EVENTS.item),
      comments: connection(COMMENTS.item),
      headRefName: z.string().optional(),
      headRefOid: z.string().default(""),
      baseRefOid: z.string().default(""),
      baseRef: tipSchema.nullish(),
      isCrossRepository: z.boolean().default(true),
    }),
  }),
});

export async function readThread(repo: Repo, number: number): Promise<Thread> {
  const fields = `closed author ${ACTOR} title body lastEditedAt ${[LABELS, EVENTS, COMMENTS].map(pageQuery).join(" ")}`;
  const query = `query Thread(${VARIABLES}) { viewer { login } repository(owner: $owner, name: $name) {
    defaultBranchRef { name target { oid } } ${OUTCOMES_TIP}
    ${threadQuery(fields, "headRefName headRefOid baseRefOid baseRef { target { oid } } isCrossRepository")} } }`;
  const { viewer, repository } = await repo.graphql(query, { number }, threadSchema);
  const { thread, defaultBranchRef } = repository;

  const readWholeList = <T>(list: PullList<T>, first: Connection<T>): Promise<T[]> =>
    allNodes(first, async (after) => {
      const more = `query MoreOfThread(${VARIABLES}) { repository(owner: $owner, name: $name) { ${threadQuery(pageQuery(list))} } }`;
      const schema = z.object({ repository: z.object({ thread: z.record(z.string(), connection(list.item)) }) });
      const page = (await repo.graphql(more, { number, after }, schema)).repository.thread[list.field];
      return connection(z.custom<T>()).parse(page);
    });
  const [labels, events, comments] = await Promise.all([
    readWholeList(LABELS, thread.labels),
    readWholeList(EVENTS, thread.timelineItems),
    readWholeList(COMMENTS, thread.comments),
  ]);
  // An event without a label is a change of the title.
  const edits = [
    thread.lastEditedAt ?? [],
    ...events.flatMap(({ label, createdAt }) => (label ? [] : createdAt)),
  ].flat();
  const { headRefName: branch, headRefOid: head, isCrossRepository: fork } = thread;
  return {
    number,
    open: !thread.closed,
    author: thread.author,
    title: thread.title,
    body: thread.body,
    editedAt: edits.length > 0 ? Math.max(...edits) : null,
    labels,
    events: events.flatMap(({ __typename, id, label, actor: by, createdAt: at }) => {
      const key = createHash("sha256").update(id).digest("hex").slice(0, 12);
      const kind = __typename === "LabeledEvent" ? "labeled" : "unlabeled";
      return label ? [{ key, kind, label: normalizeLabel(label.name), spelling: label.name, by, at } as const] : [];
    }),
    comments,
    defaultBranch: { name: defaultBranchRef.name, tip: defaultBranchRef.target.oid },
    outcomesTip: repository.outcomes,
    self: viewer.login,
    pull:
      branch === undefined ? null : { branch, head, baseTip: thread.baseRef?.target.oid ?? thread.baseRefOid, fork },
  };
}

/** Undefined if there is no such branch. */
export async function readBranchTip(repo: Repo, branch: string): Promise<Oid | undefined> {
  const query = `query BranchTip($owner: String!, $name: String!, $ref: String!) {
    repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { target { oid } } } }`;
  const schema = z.object({ repository: z.object({ ref: tipSchema.nullable() }) });
  return (await repo.graphql(query, { ref: `refs/heads/${branch}` }, schema)).repository.ref?.target.oid;
}

/** Removes a label in every spelling that normalises to `label`. False if somebody else had removed it already. */
export async function removeLabel(
  { octokit, params }: Repo,
  { number, labels }: Pick<Thread, "number" | "labels">,
  label: string,
): Promise<boolean> {
  let removed = false;
  for (const name of labels.filter((spelling) => normalizeLabel(spelling) === label)) {
    try {
      await octokit.rest.issues.removeLabel({ ...params, issue_number: number, name });
      removed = true;
    } catch (error) {
      if (!(error instanceof GitHubError) || error.status !== 404) throw error;
      removed ||= error.mayHaveLanded;
    }
  }
  return removed;
}

/** An issue or a pull request, as far as it matters for starting agents. */
export interface Thread {
  readonly number: number;
  readonly open: boolean;
  readonly author: Login | null;
  readonly title: string;
  readonly body: string;
  /** The last change to the title or the body. */
  readonly editedAt: Time | null;
  readonly labels: readonly string[];
  /** Oldest first, as are the comments. */
  readonly events: readonly LabelEvent[];
  readonly comments: readonly (Comment & { readonly id: number })[];
  readonly defaultBranch: { readonly name: string; readonly tip: Oid };
  readonly outcomesTip: Oid | null;
  /** The account behind the token. */
  readonly self: Login;
  /** Null for an issue. */
  readonly pull: { readonly branch: string; readonly head: Oid; readonly baseTip: Oid; readonly fork: boolean } | null;
}

export interface LabelEvent {
  /** A short hash of the event's id, safe to use in an artifact name or a comment marker. */
  readonly key: string;
  readonly kind: "labeled" | "unlabeled";
  /** As `normalizeLabel` spells it. */
  readonly label: string;
  /** As the repository spells it. Case matters in a label that names a branch. */
  readonly spelling: string;
  readonly by: Login | null;
  readonly at: Time;
}

/** A comment or a review. */
export interface Comment {
  readonly by: Login | null;
  readonly body: string;
  readonly at: Time;
  readonly editedAt: Time | null;
  /** The file and line that it is about. */
  readonly place?: string;
}
