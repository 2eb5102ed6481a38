import { once } from "node:events";
import { createServer } from "node:http";
import { Probot, ProbotOctokit } from "probot";
import * as z from "zod";
import { Repo } from "../github/repo.ts";
import { handle } from "../handlers/handle.ts";
import { type Target, targetOf } from "../handlers/targets.ts";
import { InputError } from "../input/input-error.ts";
import { everyRepository } from "./installations.ts";
import type { Settings } from "./settings.ts";

const SWEEP_MS = 30 * 60_000;

const sourceSchema = z.object({
  installation: z.object({ id: z.number() }),
  repository: z.object({ full_name: z.string() }),
});

export interface App {
  /** Where GitHub sends webhooks. */
  readonly url: string;
  /** Sweeps every repository now, as the timer does. */
  sweep(): Promise<void>;
  /** Resolves once no event is being worked on. Probot answers a delivery after 9 seconds, finished or not. */
  idle(): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the GitHub App. It contacts nobody but GitHub. */
export async function startApp({ host, port, ...settings }: Settings): Promise<App> {
  // Repo retries for every host alike. Probot's throttle would hold each GraphQL read back for a second.
  // Probot's own options replace plain defaults, so these are laid over them.
  const off = { enabled: false };
  const Octokit = ProbotOctokit.defaults((options: object) => ({ ...options, retry: off, throttle: off }));
  const probot = await new Probot({ ...settings, Octokit, logFormat: "json" }).ready();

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

  const sweep = async (): Promise<void> => {
    const onError = (err: unknown): void => probot.log.error({ err }, "The sweep could not list repositories");
    for await (const { installation, repository } of everyRepository(probot, onError)) {
      await work(installation, repository, { kind: "sweep" }).catch(onError);
    }
  };

  const webhooks = await probot.getNodeMiddleware();
  const server = createServer(async (request, response) => {
    if (!(await webhooks(request, response))) response.writeHead(404).end();
  });
  await once(server.listen(port, host), "listening").catch((error: Error) => {
    throw new InputError(
      `Cannot listen on ${host}:${port} (${error.message}). Set HOST and PORT to an address that is free.`,
    );
  });
  const address = server.address();
  const url = `http://${host}:${typeof address === "object" ? address?.port : port}${probot.webhookPath}`;
  probot.log.info({ url }, "Listening");

  let sweeping = Promise.resolve();
  const timer = setInterval(() => {
    sweeping = sweeping.then(sweep);
  }, SWEEP_MS);
  const stop = async (): Promise<void> => {
    clearInterval(timer);
    await once(server.close(), "close");
    await idle();
  };
  return { url, sweep, idle, stop };
}
