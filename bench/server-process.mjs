// Starts `swarmgate serve` as a process of its own, for bench/soak.mjs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort } from "../test/support/loopback.ts";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));

export async function startServer({ app }, variables) {
  const port = await freePort();
  const credentials = { APP_ID: app.id, PRIVATE_KEY: app.privateKey, WEBHOOK_SECRET: app.webhookSecret };
  const env = { ...credentials, HOST: "127.0.0.1", PORT: port, LOG_LEVEL: "fatal", ...variables };
  const child = spawn(process.execPath, [CLI, "serve"], { env, stdio: "inherit" });
  const ended = once(child, "exit");
  const url = `http://127.0.0.1:${port}/api/github/webhooks`;
  while (!(await fetch(url).catch(() => false))) {
    if (child.exitCode !== null) throw new Error("The server did not start");
    await sleep(100);
  }
  return {
    url,
    /** Linux only. */
    peakMegabytes: () =>
      (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]) * 1024) / 1e6,
    async kill() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}
