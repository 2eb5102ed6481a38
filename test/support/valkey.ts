import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { freePort } from "./loopback.ts";

const PATH = `${fileURLToPath(new URL("../../.tools/bin", import.meta.url))}:${process.env.PATH}`;

/** A Valkey server on loopback that stores nothing. */
export async function startValkey(wanted?: number) {
  const port = wanted ?? (await freePort());
  const child = spawn("valkey-server", ["--bind", "127.0.0.1", "--port", String(port), "--save", ""], {
    env: { PATH },
  });
  const ended = once(child, "exit");
  const ready = new Promise((resolve) =>
    child.stdout.on("data", (text) => text.includes("Ready to accept") && resolve(true)),
  );
  if ((await Promise.race([ready, ended])) !== true) throw new Error("valkey-server did not start");
  const stop = async () => {
    child.kill("SIGKILL");
    await ended;
  };
  return { port, url: `redis://127.0.0.1:${port}`, stop };
}
