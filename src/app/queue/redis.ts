import { Queue as BullQueue, DelayedError, Worker } from "bullmq";
import { Redis } from "ioredis";
import { InputError } from "../../text/input-error.ts";
import { CONCURRENCY, type Job, keyOf, type Queue, type QueueOptions } from "./queue.ts";

/** Jobs are stored, so the name carries their format's version. */
const NAME = "jobs-v1";
/** After this long without a sign of life from a replica, another takes its jobs over. */
const LOCK_MS = 15_000;
/** BullMQ starts lower numbers first, and allows up to about two million. */
const BACKGROUND = 1_000_000;
const BACKLOG_SECONDS = 3600;

/** The queue that replicas share. @throws InputError if Redis cannot be reached. */
export async function redisQueue(
  url: string,
  appId: number,
  { work, retryDelaysMs }: QueueOptions,
  onError: (error: Error) => void,
): Promise<Queue> {
  // A delivery must fail at once while Redis is away, so that GitHub lists it as failed. The worker just waits.
  const redis = new Redis(url, { lazyConnect: true, enableOfflineQueue: false, commandTimeout: 5000 });
  let cause = "";
  redis.on("error", (error: Error) => {
    cause = error.message;
  });
  await redis.connect().catch((error: Error) => {
    redis.disconnect();
    throw new InputError(
      `Cannot reach the server at REDIS_URL (${cause || error.message}). Check it, or unset it to queue in this process.`,
    );
  });
  const patient = new Redis(url, { maxRetriesPerRequest: null });

  // The braces keep all keys on one node of a cluster.
  const prefix = `{swarmgate-${appId}}`;
  const backlog = ({ installation, background }: Job): string =>
    `${prefix}:${background ? "swept" : "backlog"}:${installation}`;
  const pause = ({ installation }: Job): string => `${prefix}:pause:${installation}`;
  const queue = new BullQueue<Job>(NAME, { connection: redis, prefix }).on("error", () => {});
  const worker = new Worker<Job>(
    NAME,
    async (entry, token) => {
      const job = entry.data;
      const pauseMs = await patient.pttl(pause(job));
      if (pauseMs > 0) {
        // Waiting out a pause uses up no attempt. Meeting the limit does, so no job comes back for ever.
        await entry.moveToDelayed(Date.now() + pauseMs, token);
        throw new DelayedError();
      }
      await Promise.all([true, false].map((background) => patient.srem(backlog({ ...job, background }), keyOf(job))));
      const ending = await work(job);
      if (typeof ending === "object") await patient.set(pause(job), "", "PX", ending.pauseMs);
      if (ending !== "done" && ending !== "failed") throw new Error("The job is to be tried again.");
    },
    {
      connection: patient,
      prefix,
      concurrency: CONCURRENCY,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 3,
      maxStalledCount: 3,
      settings: { backoffStrategy: (attempts) => retryDelaysMs[attempts - 1] ?? -1 },
    },
  ).on("error", onError);

  return {
    async add(job) {
      // An installation's nth waiting job goes behind every other's first n - 1, which makes them take turns.
      const key = backlog(job);
      const [, , place] = await Promise.all([
        redis.sadd(key, keyOf(job)),
        redis.expire(key, BACKLOG_SECONDS),
        redis.scard(key),
      ]);
      await queue.add(job.target.kind, job, {
        priority: Math.max(1, Math.min(place, BACKGROUND)) + (job.background ? BACKGROUND : 0),
        // An event does not wait out an earlier job's back-off.
        deduplication: { id: keyOf(job), keepLastIfActive: true, replace: !job.background },
        attempts: retryDelaysMs.length + 1,
        backoff: { type: "custom" },
        removeOnComplete: true,
        removeOnFail: true,
      });
    },
    claim: async (name, periodMs) => (await redis.set(`${prefix}:claim:${name}`, "", "PX", periodMs, "NX")) !== null,
    async size() {
      const { active = 0, ...rest } = await queue.getJobCounts("active", "waiting", "prioritized", "delayed");
      return { active, waiting: Object.values(rest).reduce((sum, count) => sum + count, 0) };
    },
    async close() {
      await worker.close(patient.status !== "ready");
      await queue.close();
      redis.disconnect();
      patient.disconnect();
    },
  };
}
