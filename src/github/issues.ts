import * as z from "zod";
import type { Login, Time } from "../primitives.ts";
import { readAllPages, readReply } from "./replies.ts";
import type { Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { time, user } from "./schemas.ts";

const issueSchema = z.object({
  user,
  created_at: time,
  repository_url: z.string(),
  pull_request: z.unknown().optional(),
});

/** Who opened an issue, and when. Null for a pull request, and for an issue that is missing, deleted or transferred. */
export async function readIssueOrigin(repo: Repo, number: number): Promise<{ by: Login | null; at: Time } | null> {
  const issue = await nullOnStatus(
    [403, 404, 410],
    readReply(repo.octokit.rest.issues.get, { ...repo.params, issue_number: number }, issueSchema),
  );
  const isHere = issue?.repository_url.toLowerCase().endsWith(`/repos/${repo.fullName.toLowerCase()}`);
  return issue && isHere && !issue.pull_request ? { by: issue.user, at: issue.created_at } : null;
}

const html = z.object({ body_html: z.string().nullish() }).transform(({ body_html }) => body_html ?? "");
const headers = { accept: "application/vnd.github.full+json" };

/** An issue's body as GitHub renders it. */
export function readBodyHtml({ octokit, params }: Repo, number: number): Promise<string> {
  return readReply(octokit.rest.issues.get, { ...params, issue_number: number, headers }, html);
}

export function readCommentsHtml({ octokit, params }: Repo, number: number): Promise<string[]> {
  const list = octokit.rest.issues.listComments;
  return readAllPages(octokit, list, { ...params, issue_number: number, headers }, z.array(html));
}
