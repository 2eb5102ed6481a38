import type { Probot } from "probot";
import * as z from "zod";
import type { Client } from "../github/connect.ts";
import { eachPage, readAllPages } from "../github/replies.ts";
import { nullOnStatus, RateLimitError } from "../github/retry.ts";
import { time } from "../github/schemas.ts";
import { pauseFor } from "./installation-client.ts";
import { installationSweep, type Queue } from "./queue/queue.ts";

const PERIOD_MS = 30 * 60_000;
/** GitHub keeps deliveries for three days. */
const DELIVERY_RETENTION_MS = 3 * 86_400_000;
/** Of the replicas that start within this time, only one catches up. */
const START_WINDOW_MS = 10_000;

/** Beyond these limits, the sweep is a cheaper way to catch up than redelivery. */
const MAX_DELIVERY_PAGES = 50;
const MAX_REDELIVERIES = 200;
/** A delivery that has failed this often would only fail again. */
const MAX_ATTEMPTS = 3;

/**
 * Makes up for lost webhook deliveries, at the start and then every half hour: it sweeps every repository, and asks
 * GitHub to send failed deliveries again. Its methods log errors and never reject.
 */
export class CatchUp {
  readonly #probot: Probot;
  readonly #queue: Queue;
  readonly #running = new Set<Promise<void>>();
  readonly #timers = new Set<NodeJS.Timeout>();
  #stopped = false;

  constructor(probot: Probot, queue: Queue) {
    this.#probot = probot;
    this.#queue = queue;
  }

  get active(): number {
    return this.#running.size;
  }

  start(): void {
    const round = (claimName: string, claimMs: number, lookBackMs: number): Promise<void> =>
      this.#track(async () => {
        if (!(await this.#queue.claim(claimName, claimMs))) return;
        const since = Date.now() - lookBackMs;
        await this.sweep();
        await this.#askGitHub(async (octokit) => {
          this.#probot.log.info({ redeliveries: await redeliver(octokit, since) }, "Caught up");
        });
      });
    void round("start", START_WINDOW_MS, DELIVERY_RETENTION_MS);
    this.#timers.add(setInterval(() => round("period", PERIOD_MS - START_WINDOW_MS, 2 * PERIOD_MS), PERIOD_MS));
  }

  /** Queues a sweep of each installation. Each is a job of its own, so a slow or limited one delays no other. */
  sweep(): Promise<void> {
    return this.#askGitHub(async (octokit) => {
      for (const id of await readActiveInstallations(octokit)) await this.#queue.add(installationSweep(id));
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    for (const timer of this.#timers) clearTimeout(timer);
    await Promise.all(this.#running);
  }

  /** Runs `step` with the App's own client. After a rate limit that the client does not wait out, it runs again later. */
  #askGitHub(step: (octokit: Client) => Promise<void>): Promise<void> {
    return this.#track(async () => {
      if (this.#stopped) return;
      try {
        await step(await this.#probot.auth());
      } catch (error) {
        if (error instanceof RateLimitError && !this.#stopped) {
          const timer = setTimeout(() => {
            this.#timers.delete(timer);
            void this.#askGitHub(step);
          }, pauseFor(error));
          this.#timers.add(timer);
        }
        throw error;
      }
    });
  }

  /** Runs `work` so that `stop` waits for it, and logs its failure. */
  #track(work: () => Promise<void>): Promise<void> {
    const tracked: Promise<void> = work()
      .catch((err: unknown) => this.#probot.log.error({ err }, "Part of catching up failed"))
      .finally(() => this.#running.delete(tracked));
    this.#running.add(tracked);
    return tracked;
  }
}

async function readActiveInstallations(octokit: Client): Promise<number[]> {
  const schema = z.array(z.object({ id: z.number(), suspended_at: z.string().nullish() }));
  const installations = await readAllPages(octokit, octokit.rest.apps.listInstallations, {}, schema);
  return installations.flatMap(({ id, suspended_at }) => (suspended_at ? [] : id));
}

/** One attempt to deliver an event. All attempts for one event share its `guid`. */
const attemptSchema = z.object({
  id: z.union([z.number(), z.bigint()]),
  guid: z.string(),
  redelivery: z.boolean(),
  delivered_at: time,
  status_code: z.number(),
});

type Attempt = z.output<typeof attemptSchema>;

/**
 * Asks GitHub to send again the deliveries that have failed since `since`, and returns how many it asked for. The
 * sweep is not enough, because it sees only open pull requests and would miss one that was merged meanwhile.
 */
async function redeliver(octokit: Client, since: number): Promise<number> {
  const lost = (await readAttemptsByEvent(octokit, since))
    // If the first attempt is older than `since`, the count is incomplete, and redelivery might never stop.
    .filter((attempts) => attempts.some(({ redelivery }) => !redelivery))
    .filter((attempts) => attempts.length < MAX_ATTEMPTS)
    .filter((attempts) => !attempts.some(({ status_code }) => status_code >= 200 && status_code < 300))
    .flatMap(([latest]) => latest ?? [])
    .slice(0, MAX_REDELIVERIES);
  for (const { id } of lost) {
    // Octokit's type says number, but an id can be too large for one, and `Number(id)` would round it.
    const delivery_id = String(id) as unknown as number;
    // If GitHub refuses to send one again, go on with the others.
    await nullOnStatus([400, 404, 422], octokit.rest.apps.redeliverWebhookDelivery({ delivery_id }));
  }
  return lost.length;
}

/** For each event, its attempts since `since`, newest first. */
async function readAttemptsByEvent(octokit: Client, since: number): Promise<Attempt[][]> {
  const byEvent = new Map<string, Attempt[]>();
  let pages = 0;
  for await (const { items } of eachPage(
    octokit,
    octokit.rest.apps.listWebhookDeliveries,
    {},
    z.array(attemptSchema),
  )) {
    const recent = items.filter(({ delivered_at }) => delivered_at >= since);
    for (const attempt of recent) byEvent.set(attempt.guid, [...(byEvent.get(attempt.guid) ?? []), attempt]);
    if (recent.length < items.length || ++pages === MAX_DELIVERY_PAGES) break;
  }
  return [...byEvent.values()];
}
