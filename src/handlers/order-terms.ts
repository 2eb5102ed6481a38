import { isBot } from "../gate/accounts.ts";
import { mergeBaseOf } from "../github/diffs.ts";
import { readFailedChecks, readReviewFeedback } from "../github/feedback.ts";
import type { Repo } from "../github/repo.ts";
import type { Artifact } from "../github/workflow-runs.ts";
import { frozenNotes, frozenText, frozenWords, type Witness } from "../orders/frozen.ts";
import { issueBranch, type Order } from "../orders/order.ts";
import { seenText, seenTitle } from "../orders/seen-text.ts";
import type { Thread } from "../orders/thread.ts";
import { orderingEvents, type Wish } from "../orders/wishes.ts";
import { type Wishes, writersAmong } from "./read-wishes.ts";

/** What an order takes from its thread, or why there can be none. */
type Terms = (Pick<Order, "base" | "start" | "branch"> & Omit<Order["request"], "labels">) | { readonly why: string };

export async function issueTerms(
  repo: Repo,
  found: Wishes,
  wish: Wish,
  saved: Artifact | undefined,
  witness: Witness | undefined,
): Promise<Terms> {
  const { thread, project, mayOrder } = found;
  const { kind, event } = wish;
  if (saved && event.at < saved.at)
    return { why: "it was set while the run was at work. Read the result, then set it again." };
  // A saved run has its own copy of the text.
  const text = saved ? { title: seenTitle(thread.title), body: "" } : frozenText(thread, wish.origin, witness);
  if (!text)
    return { why: "the issue was edited after the start label was set. Read it, then set the start label again." };

  const since = saved?.at ?? wish.origin[0]?.at ?? 0;
  const isWriter = await writersAmong(repo, project, kind === "continue" ? thread.comments : []);
  const notes = kind === "continue" ? frozenNotes(thread, (by) => isWriter(by) || mayOrder(by), since, event) : [];
  if (!notes) return { why: "a comment was edited after the label was set. Post it anew, then set the label again." };
  const { tip } = thread.defaultBranch;
  return { ...text, notes, base: tip, start: tip, branch: issueBranch(thread.number) };
}

export async function pullTerms(
  repo: Repo,
  { thread, project, mayOrder }: Wishes,
  { kind, event }: Wish,
  pull: NonNullable<Thread["pull"]>,
): Promise<Terms> {
  const base = await mergeBaseOf(repo, pull.baseTip, pull.head);
  if (base === null) return { why: "the pull request has no history in common with its base." };
  const place = { base, start: pull.head, branch: pull.branch, notes: [] };
  // Its author can rewrite the text at any time, and the work can do without it.
  const { title, body } = frozenText(thread, [event]) ?? { title: `Pull request ${thread.number}`, body: "" };
  if (kind === "review") return { ...place, title, body };
  if (pull.branch === thread.defaultBranch.name) return { why: "Swarmgate never pushes to the default branch." };

  const { reviews, committedAt } = await readReviewFeedback(repo, thread.number);
  // A comment cannot be resolved. It counts as dealt with once a fix has taken it up and a commit has followed.
  const lastFix = orderingEvents(thread).findLast(
    ({ kind, label, by, at }) =>
      kind === "labeled" && label === event.label && mayOrder(by) && at < Math.min(event.at, committedAt),
  );
  const comments = thread.comments.filter(({ at }) => at > (lastFix?.at ?? 0));
  const isWriter = await writersAmong(repo, project, [...reviews, ...comments]);
  const isOurs = reviews
    .filter(({ body }) => body.startsWith("**Swarm review"))
    .map(({ by }) => by)
    .filter((by) => by !== null && isBot(by));
  const feedback = [
    ...frozenWords(reviews, (login) => isWriter(login) || isOurs.includes(login), 0, event),
    ...frozenWords(comments, isWriter, 0, event),
    ...(await readFailedChecks(repo, pull.head)).map(seenText),
  ];
  if (feedback.length === 0)
    return { why: "there is no open feedback from anyone with write access, and no check has failed." };
  const request = [`Address this feedback on the pull request "${title}", and change nothing else.`, ...feedback];
  return { ...place, title: "Address the review feedback", body: request.join("\n\n") };
}
