import { once } from "node:events";
import { Probot, ProbotOctokit } from "probot";
import * as z from "zod";
import { Repo } from "../github/repo.ts";
import { handle } from "../handlers/handle.ts";
import { type Target, targetOf } from "../handlers/targets.ts";
import { checkSignIn } from "./check-sign-in.ts";
import { everyRepository } from "./installations.ts";
import { listen } from "./listen.ts";
import { createLog } from "./log.ts";
import type { Settings } from "./settings.ts";

const SWEEP_MS = 30 * 60_000;

const sourceSchema = z.object({
  installation: z.object({ id: z.number() }),
  repository: z.object({ full_name: z.string() }),
});

export interface App {
  /** Where GitHub sends webhooks. */
  readonly url: string;
  /** Sweeps every repository now, as the timer does, or joins the sweep that is under way. */
  sweep(): Promise<void>;
  /** Resolves once no event is being worked on. Probot answers a delivery after 9 seconds, finished or not. */
  idle(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the GitHub App. It contacts nobody but GitHub. */
export async function startApp({ host, port, logLevel, ...settings }: Settings): Promise<App> {
  // Repo retries for every host alike. Probot's throttle would hold each GraphQL read back for a second.
  // Probot's own options replace plain defaults, so these are laid over them.
  const off = { enabled: false };
  const Octokit = ProbotOctokit.defaults((options: object) => ({ ...options, retry: off, throttle: off }));
  const probot = await new Probot({ ...settings, Octokit, log: createLog(logLevel) }).ready();
  await checkSignIn(probot);

  const work = async (installation: number, repository: string, target: Target): Promise<boolean> => {
    const repo = new Repo(await probot.auth(installation), repository);
    const { results, errors } = await handle({ repo, voice: { kind: "check_run" } }, target);
    for (const { number, verdict } of results) probot.log.info({ repository, number, state: verdict.state }, "Judged");
    for (const err of errors) probot.log.error({ repository, target, err }, "Failed");
    return errors.length === 0;
  };

  const running = new Set<Promise<unknown>>();
  const idle = async (): Promise<void> => void (await Promise.allSettled(running));

  probot.onAny(async ({ name, payload }) => {
    const target = targetOf(name, payload);
    if (!target) return;
    const { installation, repository } = sourceSchema.parse(payload);
    const job: Promise<boolean> = work(installation.id, repository.full_name, target).finally(() =>
      running.delete(job),
    );
    running.add(job);
    // GitHub then lists the delivery as failed, and offers to send it again.
    if (!(await job)) throw new Error("The event was not handled in full.");
  });

  let stopping = false;
  const onError = (err: unknown): void => probot.log.error({ err }, "Part of the sweep failed");
  const sweepAll = async (): Promise<void> => {
    for await (const { installation, repository } of everyRepository(probot, onError)) {
      if (stopping) return;
      await work(installation, repository, { kind: "sweep" }).catch(onError);
    }
  };
  let sweeping: Promise<void> | undefined;
  const sweep = (): Promise<void> => {
    sweeping ??= sweepAll()
      .catch(onError)
      .finally(() => {
        sweeping = undefined;
      });
    return sweeping;
  };

  // Probot logs a failed delivery itself, so the middleware need not.
  const webhooks = await probot.getNodeMiddleware({ log: createLog("fatal") });
  const { server, origin } = await listen(host, port, webhooks);
  const url = origin + probot.webhookPath;
  probot.log.info({ url }, "Listening");

  const timer = setInterval(sweep, SWEEP_MS);
  const stop = async (): Promise<void> => {
    stopping = true;
    clearInterval(timer);
    await once(server.close(), "close");
    await Promise.all([idle(), sweeping]);
  };
  return { url, sweep, idle, stop };
}
