import * as z from "zod";
import { nullOnStatus, type Page, type Repo } from "../github/repo.ts";
import { time } from "../github/scalars.ts";

/** Past these, the sweep is the cheaper way to catch up. */
const MAX_PAGES = 50;
const MAX_REDELIVERIES = 200;
/** A delivery that has failed this often would only fail again. */
const MAX_ATTEMPTS = 3;

const deliveriesSchema = z.array(
  z.object({
    id: z.union([z.number(), z.bigint()]),
    guid: z.string(),
    redelivery: z.boolean(),
    delivered_at: time,
    status_code: z.number(),
  }),
);

/**
 * Asks GitHub to send again what never arrived since then. The sweep repairs open pull requests; only the event itself
 * tells of one that ended meanwhile. Returns how many it asked for.
 */
export async function redeliver(app: Repo, since: number): Promise<number> {
  const attempts = new Map<string, z.output<typeof deliveriesSchema>>();
  let route: string | undefined = "GET /app/hook/deliveries?per_page=100";
  for (let count = 0; route && count < MAX_PAGES; count++) {
    const { items, next }: Page<z.output<typeof deliveriesSchema>> = await app.page(route, {}, deliveriesSchema);
    const recent = items.filter(({ delivered_at }) => delivered_at >= since);
    for (const attempt of recent) attempts.set(attempt.guid, [...(attempts.get(attempt.guid) ?? []), attempt]);
    route = next && recent.length === items.length ? `GET ${next}` : undefined;
  }
  const lost = [...attempts.values()]
    // Attempts can be counted only while the first is in sight. Else each redelivery would call for the next.
    .filter((tries) => tries.some(({ redelivery }) => !redelivery))
    .filter(
      (tries) =>
        tries.length < MAX_ATTEMPTS && !tries.some(({ status_code }) => status_code >= 200 && status_code < 300),
    )
    .flatMap(([latest]) => latest ?? [])
    .slice(0, MAX_REDELIVERIES);
  for (const { id } of lost) {
    const route = "POST /app/hook/deliveries/{delivery_id}/attempts";
    // One that GitHub will not send again must not cost the others their turn.
    await nullOnStatus([400, 404, 422], app.rest(route, { delivery_id: String(id) }, z.unknown()));
  }
  return lost.length;
}
