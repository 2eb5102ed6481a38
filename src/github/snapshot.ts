import * as z from "zod";
import { isBot } from "../config/accounts.ts";
import { ORGANISATION_REPOSITORY } from "../config/config.ts";
import type { Pull } from "../gate/facts.ts";
import type { Login, Oid, Time } from "../primitives.ts";
import { type CheckMode, checkedCommitSchema, checkFields, type PostedCheck, postedCheck } from "./check.ts";
import { OPEN_HEADS, type OpenHead, openHeadsSchema } from "./open-pulls.ts";
import { OUTCOMES_TIP, outcomesTipSchema } from "./outcomes-branch.ts";
import {
  COMMENTS,
  COMMITS,
  EVENTS,
  LABELS,
  type PullComment,
  type PullList,
  pageQuery,
  REVIEWS,
} from "./pull-lists.ts";
import type { Repo } from "./repo.ts";
import { ACTOR, actor, allNodes, type Connection, connection, time } from "./schemas.ts";

/** A pull request at one moment, read with one request unless a list runs past 100. */
export interface Snapshot {
  readonly pullState: PullState;
  readonly check: PostedCheck | null;
  /** Swarmgate's own comments, oldest first. */
  readonly comments: readonly PullComment[];
  /** Every bot's comments, since the App and a workflow are two accounts. */
  readonly botComments: readonly PullComment[];
  /** The most recently updated open pull requests. */
  readonly openHeads: Connection<OpenHead>;
}

/** The facts that the gate judges. Swarmgate's own check and comments are not among them. */
export interface PullState {
  readonly pull: Pull;
  readonly state: "OPEN" | "CLOSED" | "MERGED";
  readonly mergedAt: Time | null;
  readonly merge: Merge | null;
  readonly descriptionEditedAt: Time | null;
  /** The repository's page on GitHub. */
  readonly repositoryUrl: string;
  readonly changedFiles: number;
  readonly queued: boolean;
  /** Null once a fork is deleted. */
  readonly headRepository: string | null;
  /** The reviewers who have write access, according to their reviews. */
  readonly writers: readonly Login[];
  readonly defaultBranch: string;
  readonly defaultTip: Oid;
  /** The tip of the owner's `.github` repository, which holds the organisation's config. Only an App reads it. */
  readonly organisationTip: Oid | null;
  readonly outcomesTip: Oid | null;
  /** The account that Swarmgate posts as. */
  readonly self: Login;
}

export interface Merge {
  readonly at: Time;
  readonly by: Login | null;
  /** The merge commit, the squashed commit, or the last of the rebased ones. */
  readonly commit: Oid | null;
  /** The first parent of `commit`. */
  readonly parent: Oid | null;
  /** The base's tip as GitHub last recorded it for the pull request, which may be long before the merge. */
  readonly recordedBase: Oid;
}

const ref = z.object({ target: z.object({ oid: z.string() }) });

const snapshotSchema = z.object({
  viewer: z.object({ login: z.string() }),
  optional: z.object({ defaultBranchRef: ref.nullable() }).nullish(),
  repository: z.object({
    defaultBranchRef: ref.extend({ name: z.string() }),
    outcomes: outcomesTipSchema,
    head: checkedCommitSchema.nullable(),
    pullRequests: openHeadsSchema,
    pullRequest: z.object({
      state: z.enum(["OPEN", "CLOSED", "MERGED"]),
      url: z.url({ protocol: /^https?$/ }),
      title: z.string(),
      body: z.string(),
      lastEditedAt: time.nullable(),
      isDraft: z.boolean(),
      isInMergeQueue: z.boolean(),
      createdAt: time,
      mergedAt: time.nullable(),
      mergedBy: actor,
      mergeCommit: z
        .object({ oid: z.string(), parents: z.object({ nodes: z.array(z.object({ oid: z.string() })) }) })
        .nullable(),
      changedFiles: z.number(),
      author: actor,
      headRefName: z.string(),
      headRefOid: z.string(),
      headRepository: z.object({ nameWithOwner: z.string() }).nullable(),
      baseRefName: z.string(),
      baseRefOid: z.string(),
      baseRef: ref.nullable(),
      closingIssuesReferences: z.object({
        nodes: z.array(
          z.object({ number: z.number(), repository: z.object({ nameWithOwner: z.string() }) }).nullable(),
        ),
      }),
      commitCount: z.object({ totalCount: z.number() }),
      labels: connection(LABELS.item),
      reviews: connection(REVIEWS.item),
      commits: connection(COMMITS.item),
      timelineItems: connection(EVENTS.item),
      comments: connection(COMMENTS.item),
    }),
  }),
});

const VARIABLES = "$owner: String!, $name: String!, $number: Int!, $after: String";

function snapshotQuery(checkMode: CheckMode): string {
  const organisation = `optional: repository(owner: $owner, name: "${ORGANISATION_REPOSITORY}") { defaultBranchRef { target { oid } } }`;
  return `query Snapshot(${VARIABLES}, $head: String!) { viewer { login } ${checkMode.kind === "check_run" ? organisation : ""}
    repository(owner: $owner, name: $name) {
    defaultBranchRef { name target { oid } } ${OUTCOMES_TIP}
    head: object(expression: $head) { ... on Commit { ${checkFields(checkMode)} } }
    ${OPEN_HEADS}
    pullRequest(number: $number) {
      state url title body lastEditedAt isDraft isInMergeQueue createdAt mergedAt changedFiles author ${ACTOR}
      headRefName headRefOid headRepository { nameWithOwner } baseRefName baseRefOid baseRef { target { oid } }
      closingIssuesReferences(first: 20) { nodes { number repository { nameWithOwner } } }
      mergedBy ${ACTOR} mergeCommit { oid parents(first: 1) { nodes { oid } } }
      commitCount: commits(first: 1) { totalCount }
      ${[LABELS, REVIEWS, COMMITS, EVENTS, COMMENTS].map(pageQuery).join("\n")}
    } } }`;
}

export async function readSnapshot(
  repo: Repo,
  checkMode: CheckMode,
  number: number,
  head = `refs/pull/${number}/head`,
): Promise<Snapshot> {
  const { viewer, repository, optional } = await repo.graphql(
    snapshotQuery(checkMode),
    { number, head },
    snapshotSchema,
  );
  const pr = repository.pullRequest;
  const headMatches = repository.head?.oid === pr.headRefOid;
  // `refs/pull/N/head` can lag behind a push. Then read again, asking for the check on the real head commit.
  if (!headMatches && head.startsWith("refs/")) return readSnapshot(repo, checkMode, number, pr.headRefOid);

  const readWholeList = <T>(list: PullList<T>, first: Connection<T>): Promise<T[]> =>
    allNodes(first, async (after) => {
      const query = `query More(${VARIABLES}) { repository(owner: $owner, name: $name) {
        pullRequest(number: $number) { list: ${pageQuery(list)} } } }`;
      const schema = z.object({ repository: z.object({ pullRequest: z.object({ list: connection(list.item) }) }) });
      return (await repo.graphql(query, { number, after }, schema)).repository.pullRequest.list;
    });
  const [labels, reviews, commits, events, comments] = await Promise.all([
    readWholeList(LABELS, pr.labels),
    readWholeList(REVIEWS, pr.reviews),
    readWholeList(COMMITS, pr.commits),
    readWholeList(EVENTS, pr.timelineItems),
    readWholeList(COMMENTS, pr.comments),
  ]);

  const self = checkMode.login ?? viewer.login;
  const pull: Pull = {
    number,
    title: pr.title,
    description: pr.body,
    draft: pr.isDraft,
    author: pr.author,
    openedAt: pr.createdAt,
    branch: pr.headRefName,
    head: pr.headRefOid,
    base: pr.baseRefName,
    baseTip: pr.baseRef?.target.oid ?? pr.baseRefOid,
    labels,
    // GitHub orders reviews by when they were started, which may be long before they were submitted.
    reviews: reviews.toSorted((a, b) => a.at - b.at),
    events,
    commits,
    commitsHidden:
      commits.length < pr.commitCount.totalCount ||
      commits.some((commit) => commit.authorsHidden) ||
      !commits.some((commit) => commit.oid === pr.headRefOid),
    issues: pr.closingIssuesReferences.nodes.flatMap((issue) =>
      issue?.repository.nameWithOwner.toLowerCase() === repo.fullName.toLowerCase() ? [issue.number] : [],
    ),
  };
  return {
    pullState: {
      pull,
      state: pr.state,
      mergedAt: pr.mergedAt,
      merge:
        pr.mergedAt === null
          ? null
          : {
              at: pr.mergedAt,
              by: pr.mergedBy,
              commit: pr.mergeCommit?.oid ?? null,
              parent: pr.mergeCommit?.parents.nodes[0]?.oid ?? null,
              recordedBase: pr.baseRefOid,
            },
      descriptionEditedAt: pr.lastEditedAt,
      repositoryUrl: pr.url.replace(/\/pull\/\d+$/, ""),
      changedFiles: pr.changedFiles,
      queued: pr.isInMergeQueue,
      headRepository: pr.headRepository?.nameWithOwner ?? null,
      writers: reviews.flatMap(({ by, canPush }) => (by !== null && canPush ? [by] : [])),
      defaultBranch: repository.defaultBranchRef.name,
      defaultTip: repository.defaultBranchRef.target.oid,
      organisationTip: optional?.defaultBranchRef?.target.oid ?? null,
      outcomesTip: repository.outcomes,
      self,
    },
    check: repository.head && headMatches ? postedCheck(repository.head, self) : null,
    comments: comments.filter((comment) => comment.by === self),
    botComments: comments.filter(({ by }) => by !== null && isBot(by)),
    openHeads: repository.pullRequests,
  };
}
