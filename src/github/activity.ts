import * as z from "zod";
import type { Push } from "../gate/facts.ts";
import { nullOnStatus, type Page, type Repo } from "./repo.ts";
import { time, user } from "./scalars.ts";

const oidOrNone = z.string().transform((oid) => (/^0+$/.test(oid) ? null : oid));

const pushesSchema = z.array(
  z.object({ before: oidOrNone, after: oidOrNone, timestamp: time, activity_type: z.string(), actor: user }).transform(
    ({ before, after, timestamp, activity_type, actor }): Push => ({
      by: actor,
      at: timestamp,
      before,
      after,
      forced: activity_type === "force_push",
    }),
  ),
);

/** A page of who really moved a branch, and when, newest first. Null where the token may not see it, as in a private fork. */
export function readActivity(repo: Repo, branch: string, next?: string): Promise<Page<Push[]> | null> {
  const request =
    next === undefined
      ? repo.page("GET /repos/{owner}/{repo}/activity", { ref: `refs/heads/${branch}`, per_page: 100 }, pushesSchema)
      : repo.page(`GET ${next}`, {}, pushesSchema);
  return nullOnStatus([403, 404], request);
}
