import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveEnvironment } from "../support/app.ts";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { freePort } from "../support/loopback.ts";
import { scratch } from "../support/scratch.ts";
import { startTunnelProxy } from "../support/tunnel-proxy.ts";
import { proxyContract } from "./proxy-contract.ts";

const { github, setUp } = await startFixture();

test("the App reaches GitHub through a proxy that .env names", async () => {
  const { address } = await startTunnelProxy(github.url);
  const { root, write } = scratch();
  write({ ".env": `HTTP_PROXY=http://${address}\n` });
  const pr = setUp().repo.openPull("alice", { "a.txt": "a\n" });
  const env = { ...serveEnvironment(github, await freePort()), GITHUB_API_URL: `http://127.0.0.1:${await freePort()}` };
  const server = execa(process.execPath, [built("cli"), "serve"], { cwd: root, env, extendEnv: false, reject: false });
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await server;
  });
  await vi.waitFor(() => expect(pr.check()?.state).toBe("pending"), { timeout: 60_000 });
});

proxyContract(github, async (variables) => {
  const { repo } = setUp();
  repo.openPull("alice", { "a.txt": "a\n" }).approve("bob");
  const { exitCode, stderr } = await execa(process.execPath, [built("cli"), "gate", "--pr", `${repo.fullName}#1`], {
    cwd: scratch().root,
    env: { GITHUB_API_URL: github.url, GITHUB_TOKEN: repo.userToken("bob"), ...variables },
    extendEnv: false,
    reject: false,
  });
  return exitCode === 0 && stderr === "";
});
