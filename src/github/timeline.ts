import * as z from "zod";
import type { TimelineEvent } from "../gate/facts.ts";
import type { Login } from "../primitives.ts";
import { nullOnStatus, type Repo } from "./repo.ts";
import { time, user } from "./scalars.ts";

const eventSchema = z.object({
  event: z.string().optional(),
  created_at: time.nullish(),
  actor: user,
  assigner: user,
  assignee: user,
  body: z.string().nullish(),
  label: z.object({ name: z.string() }).optional(),
  performed_via_github_app: z.object({ slug: z.string().optional() }).nullish(),
  source: z.object({ issue: z.object({ number: z.number(), repository_url: z.string() }).optional() }).optional(),
});

/** An issue's or pull request's events. Only REST has the ones that say who started Copilot. Null if it is out of sight. */
export async function readTimeline(repo: Repo, number: number): Promise<TimelineEvent[] | null> {
  const route = "GET /repos/{owner}/{repo}/issues/{issue_number}/timeline";
  const events = await nullOnStatus([403, 404, 410], repo.all(route, { issue_number: number }, z.array(eventSchema)));
  return events?.flatMap((event) => convert(repo, event) ?? []) ?? null;
}

function convert(repo: Repo, event: z.output<typeof eventSchema>): TimelineEvent | null {
  const { created_at: at, actor: by, label, assignee, source } = event;
  if (at === null || at === undefined) return null;
  switch (event.event) {
    case "labeled":
    case "unlabeled":
      return label ? { kind: event.event, by, at, label: label.name } : null;
    case "assigned":
      return assignee ? { kind: "assigned", by: event.assigner ?? by, at, agent: assignee } : null;
    case "copilot_work_started":
      // Copilot's code review sends this event too, through another App.
      return { kind: "agent_started", by, at, agent: `${event.performed_via_github_app?.slug}[bot]` };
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
export async function readSuggestions(repo: Repo, number: number): Promise<{ by: Login | null; path: string }[]> {
  const schema = z.array(z.object({ user, path: z.string(), body: z.string() }));
  const comments = await repo.all(
    "GET /repos/{owner}/{repo}/pulls/{pull_number}/comments",
    { pull_number: number },
    schema,
  );
  return comments.filter(({ body }) => body.includes("```suggestion")).map(({ user: by, path }) => ({ by, path }));
}
