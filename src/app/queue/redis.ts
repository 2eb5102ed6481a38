import { type Job as BullJob, Queue as BullQueue, DelayedError, Worker } from "bullmq";
import { Redis } from "ioredis";
import { InputError } from "../../text/input-error.ts";
import { CONCURRENCY, type Job, jobKey, type Queue, type QueueOptions } from "./queue.ts";
import { RedisPlaces } from "./redis-places.ts";

/** Jobs are stored, so the name carries their format's version. */
const QUEUE_NAME = "jobs-v1";
/** After this long without a sign of life from a replica, another takes its jobs over. */
const LOCK_MS = 15_000;
/** Added to a background job's priority. BullMQ starts lower numbers first, and allows up to about two million. */
const BACKGROUND_PRIORITY = 1_000_000;
const BACKLOG_SECONDS = 3600;
/** Sets a pause of so many milliseconds, unless another job has set a longer one. */
const EXTEND_PAUSE = `if redis.call("PTTL", KEYS[1]) < tonumber(ARGV[1]) then redis.call("SET", KEYS[1], "", "PX", ARGV[1]) end`;

/** The queue that replicas share. @throws InputError if Redis cannot be reached. */
export async function redisQueue(
  url: string,
  appId: number,
  { work, retryDelaysMs }: QueueOptions,
  onError: (error: Error) => void,
): Promise<Queue> {
  // While Redis is down, this connection fails at once, so that GitHub lists the delivery as failed.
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
  // The worker's connection waits for Redis to come back instead.
  const workerRedis = new Redis(url, { maxRetriesPerRequest: null });

  // The braces keep all keys on one node of a cluster.
  const prefix = `{swarmgate-${appId}}`;
  const backlogKey = ({ installation }: Job, background: boolean): string =>
    `${prefix}:${background ? "swept" : "backlog"}:${installation}`;
  const pauseKey = ({ installation }: Job): string => `${prefix}:pause:${installation}`;
  const queue = new BullQueue<Job>(QUEUE_NAME, { connection: redis, prefix }).on("error", () => {});
  const places = new RedisPlaces(queue, workerRedis, prefix, onError);

  const runJob = async (entry: BullJob<Job>, token: string | undefined): Promise<void> => {
    const job = entry.data;
    // Unlike an error, a delay does not count as one of the job's attempts.
    const runAgainIn = async (ms: number): Promise<never> => {
      await entry.moveToDelayed(Date.now() + ms, token);
      throw new DelayedError();
    };
    const pauseLeftMs = await workerRedis.pttl(pauseKey(job));
    if (pauseLeftMs > 0) return runAgainIn(pauseLeftMs);

    await places.runOrSetAside(entry, token, async () => {
      await Promise.all([true, false].map((background) => workerRedis.srem(backlogKey(job, background), jobKey(job))));
      const result = await work(job);
      if (result === "retry") throw new Error("The job is to be tried again.");
      if (typeof result !== "object") return;
      if ("delayMs" in result) return runAgainIn(result.delayMs);
      await workerRedis.eval(EXTEND_PAUSE, 1, pauseKey(job), result.pauseMs);
      return runAgainIn(result.pauseMs);
    });
  };
  const worker = new Worker<Job>(QUEUE_NAME, runJob, {
    connection: workerRedis,
    prefix,
    concurrency: CONCURRENCY,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 3,
    maxStalledCount: 3,
    settings: { backoffStrategy: (attempts) => retryDelaysMs[attempts - 1] ?? -1 },
  }).on("error", onError);

  return {
    async add(job) {
      // A job's priority is its position among its installation's waiting jobs. So every installation's first job
      // starts before any installation's second.
      const key = backlogKey(job, job.background);
      const [, , position] = await Promise.all([
        redis.sadd(key, jobKey(job)),
        redis.expire(key, BACKLOG_SECONDS),
        redis.scard(key),
      ]);
      await queue.add(job.target.kind, job, {
        priority: Math.max(1, Math.min(position, BACKGROUND_PRIORITY)) + (job.background ? BACKGROUND_PRIORITY : 0),
        // A new event replaces a job that waits for its retry, and so starts without that delay.
        deduplication: { id: jobKey(job), keepLastIfActive: true, replace: !job.background },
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
      await worker.close(workerRedis.status !== "ready");
      await queue.close();
      redis.disconnect();
      workerRedis.disconnect();
    },
  };
}
