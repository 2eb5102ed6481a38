import type { Probot } from "probot";
import { activeInstallations, appApi, repositoriesOf } from "./installations.ts";
import type { Queue } from "./queue/queue.ts";
import { redeliver } from "./redeliver.ts";

const PERIOD_MS = 30 * 60_000;
/** GitHub keeps deliveries for three days. */
const KEPT_MS = 3 * 86_400_000;
/** Replicas that start together catch up once. */
const START_MS = 10_000;

/** Makes up for deliveries that were lost, at the start and then every half hour. Nothing in it rejects. */
export class CatchUp {
  readonly #probot: Probot;
  readonly #queue: Queue;
  readonly #running = new Set<Promise<void>>();
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(probot: Probot, queue: Queue) {
    this.#probot = probot;
    this.#queue = queue;
  }

  get active(): number {
    return this.#running.size;
  }

  start(): void {
    const round = (name: string, claimMs: number, backMs: number): Promise<void> =>
      this.#track(async () => {
        if (!(await this.#queue.claim(name, claimMs))) return;
        await this.sweep();
        const count = this.#stopped ? 0 : await redeliver(await appApi(this.#probot), Date.now() - backMs);
        this.#probot.log.info({ redeliveries: count }, "Caught up");
      });
    void round("start", START_MS, KEPT_MS);
    this.#timer = setInterval(() => round("period", PERIOD_MS - START_MS, 2 * PERIOD_MS), PERIOD_MS);
  }

  /** Queues a sweep of each repository of one installation, or of all. */
  sweep(only?: number): Promise<void> {
    return this.#track(async () => {
      for (const installation of only === undefined ? await activeInstallations(this.#probot) : [only]) {
        await this.#track(async () => {
          for (const repository of this.#stopped ? [] : await repositoriesOf(this.#probot, installation)) {
            await this.#queue.add({ installation, repository, target: { kind: "sweep" }, background: true });
          }
        });
      }
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearInterval(this.#timer);
    await Promise.all(this.#running);
  }

  #track(work: () => Promise<void>): Promise<void> {
    const tracked: Promise<void> = work()
      .catch((err: unknown) => this.#probot.log.error({ err }, "Part of catching up failed"))
      .finally(() => this.#running.delete(tracked));
    this.#running.add(tracked);
    return tracked;
  }
}
