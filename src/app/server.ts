import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Probot, ProbotOctokit } from "probot";
import { retryPolicy } from "../github/retry.ts";
import { InputError } from "../text/input-error.ts";
import { createApp } from "./app.ts";
import { CatchUp } from "./catch-up.ts";
import { answerHealthOrMetrics, listen } from "./http.ts";
import { createLog } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { refuseUnreadablePayload } from "./payload-shape.ts";
import { InProcessQueue } from "./queue/in-process.ts";
import type { Queue, QueueOptions } from "./queue/queue.ts";
import { type Settings, WEBHOOK_PATH } from "./settings.ts";
import { createWorker } from "./worker.ts";

const SIGN_IN_TIMEOUT_MS = 5000;
/** The wait before each retry of a failed job. If the last retry fails too, the next sweep tries again. */
const RETRY_DELAYS_MS = [1000, 5000, 20_000, 60_000, 300_000];

export interface App {
  /** Where GitHub sends webhooks. */
  readonly url: string;
  /** Starts catching up on lost deliveries, now and then every half hour. */
  startCatchUp(): void;
  /** Sweeps every repository, and waits for that. */
  sweep(): Promise<void>;
  /** Resolves once no job is running. */
  idle(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the GitHub App. It contacts nobody but GitHub and, if it has one, its Redis. */
export async function startApp(
  { host, port, logLevel, redisUrl, ...settings }: Settings,
  retryDelaysMs = RETRY_DELAYS_MS,
): Promise<App> {
  // `retryPolicy` replaces Probot's retry and throttle plugins, so that the App retries as the Action and the CLI do.
  // The throttle would also delay each GraphQL read by a second. The defaults are a function, because Probot's own
  // options would override a plain object.
  const off = { enabled: false };
  const Octokit = ProbotOctokit.plugin(retryPolicy).defaults((options: object) => ({
    ...options,
    retry: off,
    throttle: off,
  }));
  const probot = await new Probot({ ...settings, Octokit, log: createLog(logLevel) }).ready();
  await checkSignIn(probot);

  const metrics = new Metrics();
  const options: QueueOptions = { work: createWorker(probot, metrics, (job) => queue.add(job)), retryDelaysMs };
  // BullMQ and ioredis are loaded only if there is a Redis.
  const queue: Queue = redisUrl
    ? await (await import("./queue/redis.ts")).redisQueue(redisUrl, settings.appId, options, (err) =>
        probot.log.error({ err }, "Redis failed"),
      )
    : new InProcessQueue(options);
  const catchUp = new CatchUp(probot, queue);

  await probot.load(createApp({ queue, metrics }));
  // Probot logs each failed delivery, so the middleware's own log would only repeat that.
  const receiveWebhook = await probot.getNodeMiddleware({ path: WEBHOOK_PATH, log: createLog("fatal") });

  const { server, origin } = await listen(
    host,
    port,
    async (request, response) =>
      (await refuseUnreadablePayload(request, response, probot)) ||
      (await receiveWebhook(request, response)) ||
      answerHealthOrMetrics(request, response, queue, metrics),
  ).catch(async (error: unknown) => {
    await queue.close();
    throw error;
  });
  const url = origin + WEBHOOK_PATH;
  probot.log.info({ url, queue: redisUrl ? "redis" : "in-process" }, "Listening");

  const idle = async (): Promise<void> => {
    while (catchUp.active > 0 || (await queue.size()).active > 0) await sleep(5);
  };
  return {
    url,
    startCatchUp: () => catchUp.start(),
    sweep: () => catchUp.sweep().then(idle),
    idle,
    async stop() {
      probot.log.info("Draining");
      await Promise.all([once(server.close(), "close"), catchUp.stop()]);
      await queue.close();
    },
  };
}

/**
 * Refuses to start with a key that GitHub rejects, as every job would fail. If GitHub is down, it only warns, so that
 * an outage does not prevent a restart.
 */
async function checkSignIn(probot: Probot): Promise<void> {
  const octokit = await probot.auth();
  const request = { signal: AbortSignal.timeout(SIGN_IN_TIMEOUT_MS) };
  await octokit.rest.apps.getAuthenticated({ request }).catch((error: Error) => {
    if ("status" in error && error.status === 401) {
      throw new InputError(
        `GitHub does not accept APP_ID with this private key (${error.message}). Check that both belong to one App, that the key has not been deleted, and this machine's clock.`,
      );
    }
    probot.log.warn({ reason: error.message }, "GitHub did not confirm APP_ID and the private key; starting anyway");
  });
}
