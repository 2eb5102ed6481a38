import * as z from "zod";
import type { TextVersion, TimelineEvent } from "../gate/facts.ts";
import type { Login } from "../primitives.ts";
import { readAllPages } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { time, user } from "./schemas.ts";

const eventSchema = z.object({
  event: z.string().optional(),
  created_at: time.nullish(),
  actor: user,
  assigner: user,
  assignee: user,
  body: z.string().nullish(),
  rename: z.object({ from: z.string(), to: z.string() }).optional(),
  label: z.object({ name: z.string() }).optional(),
  performed_via_github_app: z.object({ slug: z.string().optional() }).nullish(),
  source: z.object({ issue: z.object({ number: z.number(), repository_url: z.string() }).optional() }).optional(),
});

/**
 * An issue's or pull request's events. Null if it is deleted or the token may not see it.
 * This uses REST, because GraphQL lacks the events that say who started Copilot.
 */
export async function readTimeline(repo: Repo, number: number): Promise<TimelineEvent[] | null> {
  const { octokit, params } = repo;
  const events = await nullOnStatus(
    [403, 404, 410],
    readAllPages(
      octokit,
      octokit.rest.issues.listEventsForTimeline,
      { ...params, issue_number: number },
      z.array(eventSchema),
    ),
  );
  return events?.flatMap((event) => toTimelineEvent(repo, event) ?? []) ?? null;
}

function toTimelineEvent(repo: Repo, event: z.output<typeof eventSchema>): TimelineEvent | null {
  const { created_at: at, actor: by, label, assignee, source } = event;
  if (at === null || at === undefined) return null;
  switch (event.event) {
    case "labeled":
    case "unlabeled":
      return label ? { kind: event.event, by, at, label: label.name } : null;
    case "assigned":
      return assignee ? { kind: "assigned", by: event.assigner ?? by, at, agent: assignee } : null;
    case "copilot_work_started":
      // Copilot's code review sends this event too. The App's name tells the two apart.
      return { kind: "agent_started", by, at, agent: `${event.performed_via_github_app?.slug}[bot]` };
    case "renamed":
      return event.rename ? { kind: "renamed", by, at, ...event.rename } : null;
    case "commented":
      return { kind: "commented", by, at, body: event.body ?? "" };
    case "comment_deleted":
      return { kind: "comment_deleted", by, at };
    case "cross-referenced":
      return source?.issue?.repository_url.toLowerCase().endsWith(`/repos/${repo.fullName.toLowerCase()}`)
        ? { kind: "referenced", by, at, pull: source.issue.number }
        : null;
    default:
      return null;
  }
}

/** Who proposed a change in a review comment, and to which file. */
export async function readSuggestions(
  { octokit, params }: Repo,
  number: number,
): Promise<{ by: Login | null; path: string }[]> {
  const schema = z.array(z.object({ user, path: z.string(), body: z.string() }));
  const comments = await readAllPages(
    octokit,
    octokit.rest.pulls.listReviewComments,
    { ...params, pull_number: number },
    schema,
  );
  return comments.filter(({ body }) => body.includes("```suggestion")).map(({ user: by, path }) => ({ by, path }));
}

/** The bodies of a pull request's submitted reviews, and its inline comments. */
export async function readReviewTexts({ octokit, params }: Repo, number: number): Promise<TextVersion[]> {
  const pull = { ...params, pull_number: number };
  const schema = z.array(
    z.object({ user, body: z.string().nullish(), created_at: time.optional(), submitted_at: time.nullish() }),
  );
  const lists = await Promise.all([
    readAllPages(octokit, octokit.rest.pulls.listReviews, pull, schema),
    readAllPages(octokit, octokit.rest.pulls.listReviewComments, pull, schema),
  ]);
  return lists.flat().flatMap(({ user: by, body: text, created_at, submitted_at }) => {
    const at = created_at ?? submitted_at;
    return text && typeof at === "number" ? [{ by, at, text }] : [];
  });
}
