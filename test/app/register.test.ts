import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { built } from "../support/build.ts";
import { startFixture } from "../support/github/fixture.ts";
import { freePort } from "../support/loopback.ts";
import { scratch } from "../support/scratch.ts";

const { github } = await startFixture();
const { id, privateKey, webhookSecret } = github.app;

function cli(cwd: string, args: string[], env = {}) {
  const child = execa(process.execPath, [built("cli"), ...args], {
    cwd,
    env,
    extendEnv: false,
    reject: false,
    all: true,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let log = "";
  child.all.on("data", (chunk) => {
    log += chunk;
  });
  const address = () => vi.waitFor(() => /http:\/\/127\.0\.0\.1[^\s"]+/.exec(log)[0], { timeout: 60_000 });
  return { child, address };
}

test("register takes app.yml to GitHub, saves what comes back, and serve starts from that alone", async () => {
  const { root } = scratch();
  const { child, address } = cli(root, ["register", "--org", "acme", "--url", "https://gate.example/"], {
    GITHUB_API_URL: github.url,
  });
  const start = new URL(await address());
  const page = await (await fetch(start)).text();
  const manifest = JSON.parse(/name="manifest" value="([^"]*)"/.exec(page)[1].replaceAll("&#34;", '"'));
  expect(page).toContain(`action="${github.url}/organizations/acme/settings/apps/new${start.search}"`);
  expect(manifest).toMatchObject({
    hook_attributes: { url: "https://gate.example/api/github/webhooks", active: true },
    default_permissions: { checks: "write" },
  });

  const body = { id, pem: privateKey, webhook_secret: webhookSecret, html_url: `${github.url}/apps/gate` };
  github.intercept(
    ({ path }) => path === "/app-manifests/c0de/conversions",
    () => ({ status: 201, body }),
  );
  expect((await fetch(`${manifest.redirect_url}?code=c0de&state=guessed`)).status).toBe(404);
  const back = await fetch(`${manifest.redirect_url}${start.search}&code=c0de`, { redirect: "manual" });
  expect(back.headers.get("location")).toBe(`${github.url}/apps/gate/installations/new`);
  const { exitCode, all } = await child;
  expect([exitCode, statSync(join(root, ".env")).mode & 0o777]).toEqual([0, 0o600]);
  expect(all).not.toContain(webhookSecret);

  const url = await cli(root, ["serve"], { HOST: "127.0.0.1", PORT: String(await freePort()) }).address();
  expect(
    (
      await github.deliver(url, {
        name: "issue_comment",
        id: "1",
        payload: { action: "deleted", issue: { number: 1 }, comment: { body: "" } },
      })
    ).status,
  ).toBe(200);
});

test("it never overwrites saved settings", async () => {
  const { root, write } = scratch();
  write({ ".env": "APP_ID=1\n" });
  expect(await cli(root, ["register"], { GITHUB_API_URL: github.url }).child).toMatchObject({
    exitCode: 2,
    all: expect.stringContaining(".env exists"),
  });
  expect(readFileSync(join(root, ".env"), "utf8")).toBe("APP_ID=1\n");
});
