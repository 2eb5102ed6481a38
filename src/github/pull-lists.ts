import * as z from "zod";
import type { Commit, Review, TimelineEvent } from "../gate/facts.ts";
import { ACTOR, actor, PAGE_INFO, time } from "./schemas.ts";

/** A paginated GraphQL list of a pull request or issue: the fields to ask for, and the schema of one item. */
export interface PullList<T> {
  readonly field: string;
  readonly filter?: string;
  readonly fields: string;
  readonly item: z.ZodType<T>;
}

/** The part of a query that asks for one page of the list. */
export function pageQuery({ field, filter = "", fields }: PullList<unknown>): string {
  return `${field}(first: 100, after: $after ${filter}) { totalCount ${PAGE_INFO} nodes { ${fields} } }`;
}

export const LABELS: PullList<string> = {
  field: "labels",
  fields: "name",
  item: z.object({ name: z.string() }).transform(({ name }) => name),
};

const REVIEW_STATES = { APPROVED: "approved", CHANGES_REQUESTED: "changes_requested", DISMISSED: "dismissed" } as const;

/** A review that only comments does not replace the person's earlier approval or objection, so it is not read. */
export const REVIEWS: PullList<Review & { readonly canPush: boolean }> = {
  field: "reviews",
  filter: "states: [APPROVED, CHANGES_REQUESTED, DISMISSED]",
  fields: `state submittedAt authorCanPushToRepository author ${ACTOR} commit { oid }`,
  item: z
    .object({
      state: z.enum(["APPROVED", "CHANGES_REQUESTED", "DISMISSED"]),
      submittedAt: time,
      authorCanPushToRepository: z.boolean(),
      author: actor,
      commit: z.object({ oid: z.string() }).nullable(),
    })
    .transform((review) => ({
      by: review.author,
      state: REVIEW_STATES[review.state],
      at: review.submittedAt,
      commit: review.commit?.oid ?? null,
      canPush: review.authorCanPushToRepository,
    })),
};

const gitActor = z
  .object({ user: actor })
  .nullable()
  .transform((person) => person?.user ?? null);

export const COMMITS: PullList<Commit & { readonly authorsHidden: boolean }> = {
  field: "commits",
  fields: `commit { oid messageHeadline message authoredDate parents(first: 10) { nodes { oid } } signature { isValid wasSignedByGitHub }
    author { user ${ACTOR} } committer { user ${ACTOR} } authors(first: 50) { totalCount nodes { user ${ACTOR} } } }`,
  item: z
    .object({
      commit: z.object({
        oid: z.string(),
        messageHeadline: z.string(),
        message: z.string(),
        authoredDate: time,
        parents: z.object({ nodes: z.array(z.object({ oid: z.string() })) }),
        signature: z.object({ isValid: z.boolean(), wasSignedByGitHub: z.boolean() }).nullable(),
        author: gitActor,
        committer: gitActor,
        authors: z.object({ totalCount: z.number(), nodes: z.array(gitActor) }),
      }),
    })
    .transform(
      ({
        commit: { oid, author, committer, authors, parents, signature, messageHeadline, message, authoredDate },
      }) => ({
        oid,
        author,
        committer,
        parents: parents.nodes.map((parent) => parent.oid),
        coAuthors: authors.nodes.flatMap((login) => (login === null || login === author ? [] : [login])),
        headline: messageHeadline,
        message,
        authoredAt: authoredDate,
        signedByGitHub: signature?.isValid === true && signature.wasSignedByGitHub,
        authorsHidden: authors.totalCount > authors.nodes.length,
      }),
    ),
};

const ACTOR_AND_TIME = `createdAt actor ${ACTOR}`;

export const EVENTS: PullList<TimelineEvent> = {
  field: "timelineItems",
  filter: `itemTypes: [LABELED_EVENT, UNLABELED_EVENT, BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT,
    HEAD_REF_FORCE_PUSHED_EVENT, RENAMED_TITLE_EVENT]`,
  fields: `__typename
    ... on LabeledEvent { ${ACTOR_AND_TIME} label { name } }
    ... on UnlabeledEvent { ${ACTOR_AND_TIME} label { name } }
    ... on BaseRefChangedEvent { ${ACTOR_AND_TIME} from: previousRefName }
    ... on AutomaticBaseChangeSucceededEvent { ${ACTOR_AND_TIME} from: oldBase }
    ... on RenamedTitleEvent { ${ACTOR_AND_TIME} from: previousTitle to: currentTitle }
    ... on HeadRefForcePushedEvent { ${ACTOR_AND_TIME} }`,
  item: z
    .object({
      __typename: z.string(),
      createdAt: time,
      actor,
      label: z.object({ name: z.string() }).optional(),
      from: z.string().optional(),
      to: z.string().optional(),
    })
    .transform(({ __typename, createdAt: at, actor: by, label, from, to }): TimelineEvent => {
      if (label) return { kind: __typename === "LabeledEvent" ? "labeled" : "unlabeled", label: label.name, by, at };
      if (from === undefined) return { kind: "force_pushed", by, at };
      return to === undefined ? { kind: "retargeted", from, by, at } : { kind: "renamed", from, to, by, at };
    }),
};

export interface PullComment {
  readonly id: number;
  readonly by: string | null;
  readonly body: string;
}

export const COMMENTS: PullList<PullComment> = {
  field: "comments",
  fields: `fullDatabaseId body author ${ACTOR}`,
  item: z
    .object({ fullDatabaseId: z.coerce.number(), body: z.string(), author: actor })
    .transform(({ fullDatabaseId, body, author }) => ({ id: fullDatabaseId, by: author, body })),
};
