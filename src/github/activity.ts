import * as z from "zod";
import type { BranchPush, Push } from "../gate/facts.ts";
import type { Login } from "../primitives.ts";
import { eachPage, readReply } from "./replies.ts";
import type { Page, Repo } from "./repo.ts";
import { nullOnStatus } from "./retry.ts";
import { time, user } from "./schemas.ts";

/** GitHub gives all zeros for the commit before a branch was created, or after it was deleted. */
const oidOrNone = z.string().transform((oid) => (/^0+$/.test(oid) ? null : oid));

const pushesSchema = z.array(
  z
    .object({
      ref: z.string(),
      before: oidOrNone,
      after: oidOrNone,
      timestamp: time,
      activity_type: z.string(),
      actor: user,
    })
    .transform(
      ({ ref, before, after, timestamp, activity_type, actor }): BranchPush => ({
        branch: ref.replace(/^refs\/heads\//, ""),
        by: actor,
        at: timestamp,
        before,
        after,
        forced: activity_type === "force_push",
      }),
    ),
);

/** An account's latest 100 pushes to any branch, newest first. Empty if GitHub does not tell. */
export async function readPushesBy({ octokit, params }: Repo, actor: Login): Promise<BranchPush[]> {
  const reply = readReply(octokit.rest.repos.listActivities, { ...params, actor, per_page: 100 }, pushesSchema);
  return (await nullOnStatus([403, 404, 422], reply)) ?? [];
}

/**
 * One page of a branch's pushes, newest first. Unlike a commit's author, the pusher cannot be forged.
 * Null if the token may not see them, as in a private fork.
 * @param next the previous page's `next`, to read the page after it.
 */
export function readActivity(repo: Repo, branch: string, next?: Page<Push[]>["next"]): Promise<Page<Push[]> | null> {
  return nullOnStatus([403, 404], next ? next() : readFirstPage(repo, branch));
}

function readFirstPage({ octokit, params }: Repo, branch: string): Promise<Page<Push[]>> {
  const ref = `refs/heads/${branch}`;
  const pages = eachPage(octokit, octokit.rest.repos.listActivities, { ...params, ref }, pushesSchema);
  const readPage = async (): Promise<Page<Push[]>> => {
    const { value: page } = await pages.next();
    if (!page) return { items: [], next: undefined };
    // Kept, so that calling `next` twice gives the same page and does not skip one.
    let following: Promise<Page<Push[]>> | undefined;
    return { items: page.items, next: page.isLast ? undefined : () => (following ??= readPage()) };
  };
  return readPage();
}
