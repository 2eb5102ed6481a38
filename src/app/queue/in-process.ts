import { EventEmitter, once } from "node:events";
import { CONCURRENCY, type Job, jobKey, type Queue, type QueueOptions } from "./queue.ts";

/** The most jobs of one installation that run at once, so that its slow jobs cannot block all others. */
const PER_INSTALLATION = CONCURRENCY / 2;

interface Entry {
  readonly job: Job;
  readonly retries: number;
}

/** One installation's jobs. Those that wait are kept by their key. */
interface Lane {
  readonly events: Map<string, Entry>;
  readonly background: Map<string, Entry>;
  active: number;
  paused: boolean;
}

/** The default queue. A crash loses its jobs, and the sweep at the next start makes up for them. */
export class InProcessQueue implements Queue {
  readonly #options: QueueOptions;
  /** By installation, in the order in which they are served. */
  readonly #lanes = new Map<number, Lane>();
  readonly #running = new Set<string>();
  readonly #timers = new Set<NodeJS.Timeout>();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  #closing = false;

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  async add(job: Job): Promise<void> {
    this.#enqueue({ job, retries: 0 });
  }

  async claim(): Promise<boolean> {
    return true;
  }

  async size(): Promise<{ waiting: number; active: number }> {
    const waiting = [...this.#lanes.values()].reduce((sum, lane) => sum + lane.events.size + lane.background.size, 0);
    return { waiting, active: this.#running.size };
  }

  async close(): Promise<void> {
    this.#closing = true;
    for (const timer of this.#timers) clearTimeout(timer);
    while (this.#running.size > 0) await once(this.#changes, "ended");
  }

  #enqueue(entry: Entry): void {
    const { installation, background } = entry.job;
    const lane = this.#lanes.get(installation) ?? {
      events: new Map(),
      background: new Map(),
      active: 0,
      paused: false,
    };
    this.#lanes.set(installation, lane);
    const key = jobKey(entry.job);
    // A new event replaces the waiting job, because it has the latest head commit. A retry or a sweep never replaces
    // an event's job.
    if (!lane.events.has(key) || !(background || entry.retries > 0)) {
      lane.background.delete(key);
      (background ? lane.background : lane.events).set(key, entry);
    }
    this.#startJobs();
  }

  #startJobs(): void {
    // A lane that starts a job goes to the back, where this loop reaches it again.
    for (const [installation, lane] of this.#lanes) {
      if (this.#running.size >= CONCURRENCY) return;
      const next = this.#takeFrom(lane);
      if (!next && (lane.active > 0 || lane.paused || lane.events.size + lane.background.size > 0)) continue;
      this.#lanes.delete(installation);
      if (!next) continue;
      this.#lanes.set(installation, lane);
      void this.#run(lane, ...next);
    }
  }

  #takeFrom(lane: Lane): [string, Entry] | undefined {
    if (lane.paused || lane.active >= PER_INSTALLATION) return undefined;
    for (const waiting of this.#closing ? [lane.events] : [lane.events, lane.background]) {
      for (const next of waiting) if (!this.#running.has(next[0]) && waiting.delete(next[0])) return next;
    }
    return undefined;
  }

  async #run(lane: Lane, key: string, { job, retries }: Entry): Promise<void> {
    lane.active++;
    this.#running.add(key);
    // Lets the server answer the webhook delivery before the work starts.
    await new Promise(setImmediate);
    const result = await this.#options.work(job);
    const delay = this.#options.retryDelaysMs[retries];
    if (typeof result === "object") {
      lane.paused = true;
      this.#later(result.pauseMs, () => {
        lane.paused = false;
        if (delay === undefined) this.#startJobs();
        else this.#enqueue({ job, retries: retries + 1 });
      });
    } else if (result === "retry" && delay !== undefined) {
      this.#later(delay, () => this.#enqueue({ job, retries: retries + 1 }));
    }
    lane.active--;
    this.#running.delete(key);
    this.#startJobs();
    this.#changes.emit("ended");
  }

  #later(ms: number, callback: () => void): void {
    if (this.#closing) return;
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      callback();
    }, ms);
    this.#timers.add(timer);
  }
}
