import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, inject } from "vitest";
import { startApp } from "../../src/app/server.ts";
import { runAction, workflow } from "./action-process.ts";
import { appSettings, metric } from "./app.ts";
import { relayed, scheduled } from "./github/relayed.ts";
import { GitHubStandIn } from "./github/stand-in.ts";
import { rendered } from "./rendered.ts";

const TEAM = { alice: "write", bob: "write", carol: "write", rita: "read", tom: "triage", adam: "admin" };

/** The real server on loopback. It never retries a failed job, which could otherwise run during a later test. */
async function appHost(github) {
  const app = await startApp(appSettings(github), []);
  const deliverTo = async (server, event) => {
    // After a test's long synchronous setup, the server's keep-alive timeout is overdue. Let it fire, and let fetch see
    // the connection close, or the next request would be sent on it and reset.
    await sleep(0);
    await setImmediate();
    const failures = () => metric(server.url, /^swarmgate_job_duration_seconds_count\{.*ending="(?!done)/);
    const before = await failures();
    const { ok } = await github.deliver(server.url, event);
    await server.idle();
    return ok && (await failures()) === before;
  };
  return {
    self: github.app.login,
    deliver: (_repo, event) => deliverTo(app, event),
    // One server never judges a pull request twice at once, so a race takes a second server.
    async race(_repo, event) {
      const other = await startApp(appSettings(github), []);
      return deliverTo(other, event).finally(other.stop);
    },
    sweep: app.sweep,
    details: (repo, sha) => repo.check(sha)?.summary,
    stop: app.stop,
  };
}

/** The built Action as a process, started for the events that the shipped workflows listen to. */
async function actionHost(github) {
  const signal = workflow("swarm-signal").on;
  const gate = workflow("swarm-gate").on;
  const summaries = new Map();
  const run = async (repo, event) => {
    const { exitCode, summary } = await runAction(github, repo, event);
    if (summary) summaries.set(repo, summary);
    return exitCode === 0;
  };
  return {
    self: "github-actions[bot]",
    async deliver(repo, event) {
      const { name, payload } = JSON.parse(JSON.stringify(event));
      if (name in signal) return signal[name]?.types.includes(payload.action) === false || run(repo, relayed(event));
      if (name === "issue_comment") return !/\/swarm/i.test(payload.comment.body) || run(repo, event);
      const paths = name === "push" ? payload.commits.flatMap((commit) => [...commit.added, ...commit.modified]) : [];
      return (
        payload.ref !== "refs/heads/main" || !paths.some((path) => gate.push.paths.includes(path)) || run(repo, event)
      );
    },
    sweep: (repo) => run(repo, scheduled(repo.tip())),
    details: (repo) => summaries.get(repo),
    async stop() {},
  };
}

const HOSTS = { App: appHost, Action: actionHost };

/**
 * Declares the same tests for the App and for the Action, each with a stand-in of its own. vitest.config.ts gives the
 * two halves of test/pull-flow to different projects.
 */
export function throughBothHosts(title: string, tests) {
  for (const name of inject("hosts") ?? Object.keys(HOSTS)) {
    describe(`${title}, through the ${name}`, () => {
      let host;
      const world = {
        name,
        github: undefined,
        get self() {
          return host.self;
        },
        /** A repository with a small team. Its `settle` delivers all pending events, and says whether all succeeded. */
        repo(files = {}, options = {}) {
          const repo = world.github.createRepo({
            files: { "README.md": "Hello\n", ...files },
            collaborators: TEAM,
            ...options,
          });
          repo.takeEvents();
          const deliver = (event) => host.deliver(repo, event);
          const settle = async () => {
            let ok = true;
            for (const event of repo.takeEvents()) ok = (await deliver(event)) && ok;
            return ok;
          };
          return Object.assign(repo, {
            settle,
            deliver,
            /** Delivers an event while another delivery is still being handled. */
            race: (event) => (host.race ?? host.deliver)(repo, event),
            sweep: () => host.sweep(repo),
            /** The check once all events are handled, with its details as a reader sees them. */
            async gate(pr) {
              if (!(await settle())) throw new Error(`An event failed: ${JSON.stringify(pr.check())}`);
              return { ...pr.check(), details: rendered(host.details(repo, pr.head) ?? "").text.replace(/\s+/g, " ") };
            },
          });
        },
      };
      beforeAll(async () => {
        world.github = await GitHubStandIn.start();
        host = await HOSTS[name](world.github);
      });
      afterEach(() => world.github.clearIntercepts());
      afterAll(async () => {
        await host.stop();
        await world.github.close();
      });
      tests(world);
    });
  }
}

export const config = (text: string) => ({ ".github/swarm.yml": text });
export const pending = (details: string) => ({ state: "pending", details: expect.stringContaining(details) });
export const failure = (details: string) => ({ state: "failure", details: expect.stringContaining(details) });
export const success = (details = "") => ({ state: "success", details: expect.stringContaining(details) });
export const isSnapshot = ({ body }) => String(body.query).startsWith("query Snapshot");
