import { configOrDefaults } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import { isBot } from "../gate/accounts.ts";
import { mergeBaseOf } from "../github/diffs.ts";
import { readFailedChecks, readReviewFeedback } from "../github/feedback.ts";
import type { Repo } from "../github/repo.ts";
import { removeLabel } from "../github/thread.ts";
import { type Artifact, findArtifact } from "../github/workflow-runs.ts";
import { frozenText, frozenWords, type Witness } from "../orders/frozen.ts";
import { namedRecipe } from "../orders/obstacles.ts";
import { issueBranch, type Order, orderName, savedName } from "../orders/order.ts";
import { seenText, seenTitle } from "../orders/seen-text.ts";
import type { Thread } from "../orders/thread.ts";
import { orderingEvents, runKey, type Wish } from "../orders/wishes.ts";
import { refusalComment, startComment } from "../publish/run-comment.ts";
import { sayRefusal } from "./answer-label.ts";
import { labelsFor, planIssue, readWishes, type Wishes, writersAmong } from "./read-wishes.ts";
import { say } from "./thread-comments.ts";

export interface Authorised {
  readonly order: Order;
  /** The name of the artifact that records it as taken up. */
  readonly name: string;
  readonly saved: Artifact | undefined;
  readonly config: Config;
}

interface Occasion {
  /** The path of the workflow that is running. */
  readonly workflow: string;
  readonly logUrl: string;
  readonly witness: Witness | undefined;
}

/** What an order takes from its thread, or why there can be none. */
type Terms = (Pick<Order, "base" | "start" | "branch"> & Omit<Order["request"], "labels">) | { readonly why: string };

/** The first job: takes up the oldest label that no workflow run has, and freezes what it orders. */
export async function authorise(
  repo: Repo,
  number: number,
  { workflow, logUrl, witness }: Occasion,
): Promise<Authorised | undefined> {
  const found = await readWishes(repo, number);
  const { thread, project } = found;
  const nameOf = (wish: Wish): string => orderName(wish.kind === "start" ? runKey(wish) : wish.event.key);
  for (const refusal of found.refusals) {
    // A label that did start a run stays, even if its setter or the config would no longer do: removing it cancels.
    if (await findArtifact(repo, orderName(refusal.event.key), workflow)) continue;
    await sayRefusal(repo, thread, refusal);
    await removeLabel(repo, thread, refusal.event.label);
  }

  for (const wish of found.wishes) {
    const { kind, event } = wish;
    if (await findArtifact(repo, nameOf(wish), workflow)) continue;
    const key = runKey(wish);
    const kept =
      kind === "continue" ? await findArtifact(repo, savedName({ number, runKey: key }), workflow) : undefined;
    const saved = kept?.expired ? undefined : kept;
    const terms = thread.pull
      ? await pullTerms(repo, found, wish, thread.pull)
      : await issueTerms(repo, found, wish, saved, witness);
    if ("why" in terms) {
      await say(repo, number, `run-${kind === "start" ? key : event.key}`, refusalComment(event, terms.why));
      for (const { label } of kind === "start" ? wish.origin : [event]) await removeLabel(repo, thread, label);
      continue;
    }

    const { base, start, branch, ...words } = terms;
    const origin = wish.origin[0] ?? event;
    const order: Order = {
      version: 1,
      kind,
      number,
      eventKey: event.key,
      runKey: key,
      requester: origin.by ?? "",
      label: origin.label,
      request: { ...words, labels: labelsFor(found) },
      recipe: thread.pull ? undefined : namedRecipe(wish),
      resumes: saved !== undefined,
      defaultBranch: thread.defaultBranch,
      outcomesTip: thread.outcomesTip,
      base,
      start,
      branch,
    };
    const plan = thread.pull || saved ? undefined : await planIssue(repo, found, wish, words);
    await say(repo, number, `run-${key}`, startComment({ ...order, recipe: order.recipe, plan, logUrl }));
    if (kind !== "start") await removeLabel(repo, thread, event.label);
    return { order, name: nameOf(wish), saved, config: configOrDefaults(project.config) };
  }
  return undefined;
}

async function issueTerms(
  repo: Repo,
  found: Wishes,
  wish: Wish,
  saved: Artifact | undefined,
  witness: Witness | undefined,
): Promise<Terms> {
  const { thread, project, mayOrder } = found;
  const { event } = wish;
  if (saved && event.at < saved.at)
    return { why: "it was set while the run was at work. Read the result, then set it again." };
  // A saved run has its own copy of the text.
  const text = saved ? { title: seenTitle(thread.title), body: "" } : frozenText(thread, wish.origin, witness);
  if (!text)
    return { why: "the issue was edited after the start label was set. Read it, then set the start label again." };

  const earlier = orderingEvents(thread).filter(
    (other) => other.kind === "labeled" && other.at <= event.at && other !== event && mayOrder(other.by),
  );
  const since = Math.max(saved?.at ?? 0, ...earlier.map(({ at }) => at));
  const comments = wish.kind === "continue" ? thread.comments.filter(({ at }) => at > since) : [];
  const notes = frozenWords(comments, await writersAmong(repo, project, comments), since, event);
  const { tip } = thread.defaultBranch;
  return { ...text, notes, base: tip, start: tip, branch: issueBranch(thread.number) };
}

async function pullTerms(
  repo: Repo,
  { thread, project }: Wishes,
  { kind, event }: Wish,
  pull: NonNullable<Thread["pull"]>,
): Promise<Terms> {
  const base = await mergeBaseOf(repo, pull.baseTip, pull.head);
  if (base === null) return { why: "the pull request has no history in common with its base." };
  const place = { base, start: pull.head, branch: pull.branch, notes: [] };
  const title = seenTitle(thread.title);
  if (kind === "review")
    return { ...place, title, body: (thread.editedAt ?? 0) < event.at ? seenText(thread.body) : "" };
  if (pull.branch === thread.defaultBranch.name) return { why: "Swarmgate never pushes to the default branch." };

  const lastFix = orderingEvents(thread).findLast(
    (other) => other.kind === "labeled" && other.label === event.label && other.at < event.at,
  );
  const reviews = await readReviewFeedback(repo, thread.number);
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
  const body = [`Address this feedback on the pull request "${title}", and change nothing else.`, ...feedback].join(
    "\n\n",
  );
  return { ...place, title: "Address the review feedback", body };
}
