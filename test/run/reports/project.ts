import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { runTests } from "../../../src/run/reports/run-tests.ts";
import { scratch } from "../../support/scratch.ts";

/** A folder with these files, in which `run` runs a test command with a cleared environment. */
export function project(files: Record<string, string>, variables: Record<string, string | undefined> = {}) {
  const { root, write } = scratch();
  write(files);
  const home = dirname(root);
  const env = { PATH: process.env.PATH, HOME: home, CI: "true", NO_COLOR: "1", ...variables };

  async function shell(line: string) {
    const argv = ["-c", 'exec "$0" -c "$1" 2>&1', "bash", line];
    const child = spawn("/bin/sh", argv, { cwd: root, env, stdio: ["ignore", "pipe", "ignore"], detached: true });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-200_000);
    });
    const closed = once(child, "close");
    const [exitCode] = await once(child, "exit");
    // As the real shell does, end what the command left running.
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {}
    await closed;
    return { exitCode, output };
  }

  async function run(command: string) {
    const reportFolder = mkdtempSync(join(home, "it's a report-"));
    const result = await runTests({ command, folder: root, reportFolder, shell });
    return {
      ...result,
      statuses: statuses(result.tests),
      test: (id: string) => result.tests?.find((test) => test.id === id),
    };
  }
  return { root, write, run, shell, files: () => readdirSync(root, { recursive: true }).sort() };
}

export const statuses = (tests) => tests && Object.fromEntries([...tests].map(({ id, status }) => [id, status]));

export const scripts = (test: string) => ({ "package.json": JSON.stringify({ scripts: { test } }) });
