import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createNodeMiddleware, Webhooks } from "@octokit/webhooks";
import { Probot, ProbotOctokit } from "probot";
import { CatchUp } from "./catch-up.ts";
import { checkSignIn } from "./check-sign-in.ts";
import { readDelivery } from "./deliveries.ts";
import { listen } from "./listen.ts";
import { createLog } from "./log.ts";
import { Metrics } from "./metrics.ts";
import { answerProbe } from "./probes.ts";
import { InProcessQueue } from "./queue/in-process.ts";
import type { Queue, QueueOptions } from "./queue/queue.ts";
import { type Settings, WEBHOOK_PATH } from "./settings.ts";
import { worker } from "./work.ts";

/** After the last of these, the sweep comes back to it. */
const RETRY_DELAYS_MS = [1000, 5000, 20_000, 60_000, 300_000];

export interface App {
  /** Where GitHub sends webhooks. */
  readonly url: string;
  /** Catches up now, and then on a timer. */
  keepUp(): void;
  /** Sweeps every repository, and waits for that. */
  sweep(): Promise<void>;
  /** Resolves once no job is at work. */
  idle(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the GitHub App. It contacts nobody but GitHub and, if it has one, its Redis. */
export async function startApp(
  { host, port, logLevel, redisUrl, ...settings }: Settings,
  retryDelaysMs = RETRY_DELAYS_MS,
): Promise<App> {
  // Repo retries for every host alike. Probot's throttle would hold each GraphQL read back for a second.
  // Probot's own options replace plain defaults, so these are laid over them.
  const off = { enabled: false };
  const Octokit = ProbotOctokit.defaults((options: object) => ({ ...options, retry: off, throttle: off }));
  const probot = await new Probot({ ...settings, Octokit, log: createLog(logLevel) }).ready();
  await checkSignIn(probot);

  const metrics = new Metrics();
  const options: QueueOptions = { work: worker(probot, metrics, (job) => queue.add(job)), retryDelaysMs };
  const queue: Queue = redisUrl
    ? await (await import("./queue/redis.ts")).redisQueue(redisUrl, settings.appId, options, (err) =>
        probot.log.error({ err }, "Redis failed"),
      )
    : new InProcessQueue(options);
  const catchUp = new CatchUp(probot, queue);

  // Probot's own handlers would each get a client of their own, which a delivery that is only queued has no use for.
  const webhooks = new Webhooks({ secret: settings.secret });
  webhooks.onAny(async ({ name, payload }) => {
    metrics.deliveries.inc({ event: name });
    const { jobs, sweep } = readDelivery(name, payload);
    for (const job of jobs) await queue.add(job);
    if (sweep !== undefined) void catchUp.sweep(sweep);
  });
  webhooks.onError((error) => probot.log.error({ reason: error.errors[0]?.message }, "A delivery failed"));
  const receive = createNodeMiddleware(webhooks, { path: WEBHOOK_PATH, log: createLog("fatal") });

  const { server, origin } = await listen(
    host,
    port,
    async (request, response) => (await receive(request, response)) || answerProbe(request, response, queue, metrics),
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
    keepUp: () => catchUp.start(),
    sweep: () => catchUp.sweep().then(idle),
    idle,
    async stop() {
      probot.log.info("Draining");
      await Promise.all([once(server.close(), "close"), catchUp.stop()]);
      await queue.close();
    },
  };
}
