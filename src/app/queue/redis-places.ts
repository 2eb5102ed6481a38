import { type Job as BullJob, type Queue as BullQueue, DelayedError } from "bullmq";
import type { Redis } from "ioredis";
import { hasRoom, type Job } from "./queue.ts";

/** A job that was set aside comes back by itself after this long, in case the replica that would call it has died. */
const SET_ASIDE_MS = 30_000;

/**
 * Holds each installation to its share of one replica's places. BullMQ hands out jobs whoever they belong to, so a job
 * with no room is set aside: it is delayed, and its id is listed in Redis. When a job ends, it calls the next ones back.
 */
export class RedisPlaces {
  readonly #queue: BullQueue<Job>;
  readonly #redis: Redis;
  readonly #prefix: string;
  readonly #onError: (error: Error) => void;
  readonly #running = new Set<BullJob<Job>>();

  constructor(queue: BullQueue<Job>, redis: Redis, prefix: string, onError: (error: Error) => void) {
    this.#queue = queue;
    this.#redis = redis;
    this.#prefix = prefix;
    this.#onError = onError;
  }

  /** Calls `run` if the job's installation has room. @throws DelayedError, for BullMQ, if the job was set aside. */
  async runOrSetAside(entry: BullJob<Job>, token: string | undefined, run: () => Promise<void>): Promise<void> {
    const { installation } = entry.data;
    const [key, id] = [this.#setAsideKey(installation), String(entry.id)];
    try {
      if (!this.#hasRoom(installation)) {
        await entry.moveToDelayed(Date.now() + SET_ASIDE_MS, token);
        await Promise.all([this.#redis.zadd(key, entry.priority, id), this.#redis.pexpire(key, SET_ASIDE_MS)]);
        throw new DelayedError();
      }
      this.#running.add(entry);
      await this.#redis.zrem(key, id);
      await run();
    } finally {
      this.#running.delete(entry);
      // Also after setting a job aside, because the installation's last running job may have ended meanwhile.
      await this.#callBack(installation).catch(this.#onError);
    }
  }

  /** Puts as many of the installation's jobs back in the queue as there is room for, the most urgent first. */
  async #callBack(installation: number): Promise<void> {
    let called = 0;
    while (this.#hasRoom(installation, called)) {
      const [id] = await this.#redis.zpopmin(this.#setAsideKey(installation));
      if (id === undefined) return;
      // This finds no job if a newer event has replaced it, and fails if it has come back by itself.
      const entry = await this.#queue.getJob(id);
      await entry?.promote().then(
        () => called++,
        () => {},
      );
    }
  }

  #hasRoom(installation: number, aboutToStart = 0): boolean {
    const own = [...this.#running].filter(({ data }) => data.installation === installation).length;
    return hasRoom(own + aboutToStart, this.#running.size + aboutToStart);
  }

  #setAsideKey(installation: number): string {
    return `${this.#prefix}:set-aside:${installation}`;
  }
}
