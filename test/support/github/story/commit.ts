import { type Ident, readCommit, writeCommit } from "../git/commits.ts";
import { editTree, type Files } from "../git/trees.ts";
import { type Account, emailOf } from "../model/accounts.ts";
import type { RepoState } from "../model/state.ts";

/** People are logins, or addresses (with an `@`) that may belong to no account. */
export type CommitOptions = {
  author?: string;
  committer?: string;
  coAuthors?: string[];
  message?: string;
  /** A number is in seconds. */
  date?: string | Date | number;
  /** Amends the tip. */
  force?: boolean;
  /** The first commit holds the files; the rest are empty. */
  count?: number;
};

export function identOf({ world }: RepoState, who: string, time = world.now): Ident {
  if (who.includes("@")) return { name: who.slice(0, who.indexOf("@")), email: who, time };
  return { name: who, email: emailOf(world.accounts.named(who)), time };
}

/** Commits as someone would on their own machine, where they may claim to be anyone. */
export function localCommit(
  repo: RepoState,
  tip: string | undefined,
  pusher: string,
  files: Files,
  options: CommitOptions,
): string {
  const { date = repo.world.now, count = 1, message = "Update files", coAuthors } = options;
  const time = typeof date === "number" ? date : Math.floor(new Date(date).getTime() / 1000);
  const previous = tip ? readCommit(repo.git, tip) : undefined;
  const commit = {
    tree: editTree(repo.git, previous?.tree, files),
    author: identOf(repo, options.author ?? pusher, time),
    committer: identOf(repo, options.committer ?? pusher, time),
    message: withCoAuthors(repo, message, coAuthors),
  };
  const parents = !previous ? [] : options.force ? previous.parents : [previous.oid];
  let head = writeCommit(repo.git, { ...commit, parents });
  for (let made = 1; made < count; made++) head = writeCommit(repo.git, { ...commit, parents: [head] });
  return head;
}

type WebCommit = { tree: string; parents: string[]; message: string; coAuthors?: string[] };

/** Makes a signed commit, as GitHub does for a button such as Update branch. */
export function webCommit(repo: RepoState, author: Account, { tree, parents, message, coAuthors }: WebCommit): string {
  const oid = writeCommit(repo.git, {
    tree,
    parents,
    author: identOf(repo, emailOf(author)),
    committer: { name: "GitHub", email: "noreply@github.com", time: repo.world.now },
    message: withCoAuthors(repo, message, coAuthors),
  });
  repo.webCommits.add(oid);
  return oid;
}

function withCoAuthors(repo: RepoState, message: string, people: string[] = []): string {
  const trailers = people
    .map((who) => identOf(repo, who))
    .map(({ name, email }) => `Co-authored-by: ${name} <${email}>`);
  return [message, "", ...trailers].join("\n").trimEnd();
}
