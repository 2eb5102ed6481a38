import { EventEmitter, once } from "node:events";
import { CONCURRENCY, hasRoom, type Job, jobKey, type Queue, type QueueOptions } from "./queue.ts";

interface Entry {
  readonly job: Job;
  readonly retries: number;
}

/** One installation's jobs. Those that wait are kept by their key. */
interface Lane {
  readonly events: Map<string, Entry>;
  readonly background: Map<string, Entry>;
  active: number;
  /** How many pauses have yet to end. Jobs that ran side by side may each have met a limit. */
  pauses: number;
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
    this.#enqueue({ job, retries: 0 }, !job.background);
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

  #enqueue(entry: Entry, isNewEvent = false): void {
    const { installation, background } = entry.job;
    const lane = this.#lanes.get(installation) ?? {
      events: new Map(),
      background: new Map(),
      active: 0,
      pauses: 0,
    };
    this.#lanes.set(installation, lane);
    const key = jobKey(entry.job);
    // A new event replaces the waiting job, because it has the latest head commit. Nothing else replaces an
    // event's job.
    if (!lane.events.has(key) || isNewEvent) {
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
      if (!next && (lane.active > 0 || lane.pauses > 0 || lane.events.size + lane.background.size > 0)) continue;
      this.#lanes.delete(installation);
      if (!next) continue;
      this.#lanes.set(installation, lane);
      void this.#run(lane, ...next);
    }
  }

  #takeFrom(lane: Lane): [string, Entry] | undefined {
    if (lane.pauses > 0 || !hasRoom(lane.active, this.#running.size)) return undefined;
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
    if (typeof result === "object" && "delayMs" in result) {
      this.#later(result.delayMs, () => this.#enqueue({ job, retries }));
    } else if (typeof result === "object") {
      lane.pauses++;
      this.#enqueue({ job, retries });
      this.#later(result.pauseMs, () => {
        lane.pauses--;
        this.#startJobs();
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
