import { once } from "node:events";
import { existsSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { startApp } from "../app/server.ts";
import { ENV_FILE, settingsFrom } from "../app/settings.ts";
import { useProxy } from "./proxy.ts";

/** Orchestrators commonly kill a process 30 seconds after SIGTERM. The next start's sweep picks up unfinished jobs. */
const DRAIN_MS = 25_000;

export async function serveCommand(): Promise<void> {
  // On a machine with memory to spare, V8 lets garbage pile up to four times what is in use.
  setFlagsFromString("--heap-growing-percent=50");
  if (existsSync(ENV_FILE)) {
    process.loadEnvFile(ENV_FILE);
    await useProxy(process.env);
  }
  const app = await startApp(settingsFrom(process.env));
  app.startCatchUp();
  await Promise.race(["SIGTERM", "SIGINT"].map((signal) => once(process, signal)));
  setTimeout(() => process.exit(), DRAIN_MS).unref();
  await app.stop();
}
