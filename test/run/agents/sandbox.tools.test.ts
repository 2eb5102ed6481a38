import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { allStarted, HUNG, site, stillBeating } from "./site.ts";

const sh = (script) => ({ runner: "command", command: ["sh", "-c", script] });
const idle = sh("true");
const ok = (output) => ({ exitCode: 0, output });
/** A script that prints the paths for which the command succeeds. */
const which = (command, paths) =>
  `${paths.map((path) => `(${command} ${path}) >/dev/null 2>&1 && echo ${path}`).join("; ")}; true`;

describe("the sandbox", () => {
  it("allows writes in the worktree, the private home and run.writable, and nowhere else", async () => {
    const { hire, place, home, checkout, gitDir, other, folder } = site();
    const crew = await hire({ ...idle, writable: ["~/shared"] });
    const outside = [home, checkout, gitDir, other, `${folder}/..`].map((path) => `${path}/new`);
    const allowed = ["new", `${home}/shared/new`];
    const { output } = await crew.shell(which("touch", [...outside, ".git", ...allowed]), place);
    expect(output.trim().split("\n")).toEqual(allowed);
    expect(outside.filter(existsSync)).toEqual([]);
    expect(await crew.shell("touch ~/own ~/shared/too && ! rm .git 2>/dev/null", place)).toEqual(ok(""));
    expect([`${home}/own`, `${home}/shared/too`].map(existsSync)).toEqual([false, true]);
  });

  it("hides the home, the checkout, other worktrees and sockets, while git still works", async () => {
    const { hire, place, write, home, checkout, other, root } = site();
    write(home, { ".ssh/id": "private" });
    const server = createServer().listen(join(root, "daemon.sock"));
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const hidden = [
      `${home}/.ssh/id`,
      `${checkout}/.git/config`,
      `${checkout}/README.md`,
      `${other}/README.md`,
      server.address(),
    ];
    expect(hidden.every(existsSync)).toBe(true);
    const crew = await hire(idle);
    expect(await crew.shell(which("test -e", [...hidden, "README.md"]), place)).toEqual(ok("README.md\n"));
    expect(await crew.shell("git log --format=%s && touch a && git status --short", place)).toEqual(
      ok("Start\n?? a\n"),
    );
  });

  it("holds a read-only agent", async () => {
    const { hire, job, changes } = site();
    const crew = await hire(sh(`touch new; rm README.md; printf '{"read":"%s"}' "$(cat README.md)"`));
    expect((await crew.agent(job({ task: { policy: "read-only" } }))).answer).toEqual({ read: "Hello" });
    expect(changes()).toBe("");
  });

  it("shares the package cache between worktrees, but not the home", async () => {
    const { hire, place, other } = site();
    const crew = await hire(idle);
    await crew.shell("echo cached > ~/.cache/a; echo own > ~/b", place);
    const read = "cat ~/.cache/a ~/b 2>/dev/null";
    expect((await crew.shell(read, place)).output).toBe("cached\nown\n");
    expect((await crew.shell(read, { ...place, folder: other })).output).toBe("cached\n");
  });

  it("runs toolchains from the home, read-only, without the logins beside them", async () => {
    const { hire, place, write, home } = site();
    write(home, {
      ".cargo/bin/rustish": "#!/bin/sh\ncat ~/.rustup/version",
      ".rustup/version": "rust\n",
      ".cargo/credentials.toml": "token",
      "npm-global/lib/node_modules/tool/cli.js": "#!/usr/bin/env node\nrequire('other')",
      "npm-global/lib/node_modules/other/index.js": "console.log('npm')",
      "npm-global/etc/npmrc": "token",
      ".local/share/pipx/venvs/tool/bin/pyish": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/name"',
      ".local/share/pipx/venvs/tool/lib/name": "pipx\n",
      ".local/share/keyrings/login": "token",
    });
    for (const folder of [".local/bin", "npm-global/bin"]) mkdirSync(join(home, folder));
    symlinkSync("../lib/node_modules/tool/cli.js", join(home, "npm-global/bin/nodeish"));
    symlinkSync("../share/pipx/venvs/tool/bin/pyish", join(home, ".local/bin/pyish"));
    const folders = [".cargo/bin", "npm-global/bin", ".local/bin", "."].map((path) => join(home, path));
    const crew = await hire(idle, { PATH: [...folders, process.env.PATH].join(":") });

    expect(await crew.shell("rustish && nodeish && pyish", place)).toEqual(ok("rust\nnpm\npipx\n"));
    const logins = [".cargo/credentials.toml", "npm-global/etc/npmrc", ".local/share/keyrings/login"];
    expect(
      await crew.shell(
        which(
          "cat",
          logins.flatMap((path) => [`${home}/${path}`, `~/${path}`]),
        ),
        place,
      ),
    ).toEqual(ok(""));
    expect(await crew.shell(which("touch", [`${home}/.cargo/bin/x`, "~/.rustup/x"]), place)).toEqual(ok(""));
  });

  it("lets a version manager rewrite its shims, in a copy", async () => {
    const { hire, place, write, home } = site();
    write(home, { ".pyenv/shims/pipish": '#!/bin/sh\ncp "$0" ~/.pyenv/shims/installed && echo done' });
    const crew = await hire(idle, { PATH: `${home}/.pyenv/shims:${process.env.PATH}` });
    expect(await crew.shell("pipish", place)).toEqual(ok("done\n"));
    expect((await crew.shell("command -v installed", place)).exitCode).toBe(0);
    expect(existsSync(`${home}/.pyenv/shims/installed`)).toBe(false);
  });

  it("keeps the user's package mirror, without its token", async () => {
    const { hire, place, write, home } = site();
    write(home, { ".npmrc": "registry=http://127.0.0.1:9/\n//127.0.0.1:9/:_authToken=abc\n" });
    expect(await (await hire(idle)).shell("cat ~/.npmrc", place)).toEqual(ok("registry=http://127.0.0.1:9/\n"));
  });

  it.each([
    ["the home", "home", "agents/main.mjs", () => ["node", "~/agents/main.mjs"]],
    ["the checkout", "checkout", "tools/main.mjs", () => ["./tools/main.mjs"]],
    ["a temporary folder", "root", "bot/main.mjs", (root) => ["node", join(root, "bot/main.mjs")]],
  ])("starts a command whose script and its imports lie in %s", async (_, where, script, command) => {
    const here = site();
    here.write(here[where], {
      [script]: "#!/usr/bin/env node\nimport './part.mjs'",
      [script.replace("main", "part")]: "console.log('{}')",
    });
    const crew = await here.hire({ runner: "command", command: command(here.root) });
    expect(await crew.agent(here.job())).toMatchObject({ answer: {} });
  });

  it("shows a script that lies directly in the home, and nothing beside it", async () => {
    const { hire, job, write, home } = site();
    write(home, { ".netrc": "private", "agent.sh": `#!/bin/sh\ntest -e ${home}/.netrc || echo {}` });
    expect(await (await hire({ runner: "command", command: ["~/agent.sh"] })).agent(job())).toMatchObject({
      answer: {},
    });
  });

  it("shows a credential file to the agent, and not to a command", async () => {
    const { hire, job, place, write, home, folder } = site();
    write(home, { "vertex.json": "{}" });
    const copy = `cp ${home}/vertex.json .`;
    const crew = await hire(sh(copy), { GOOGLE_APPLICATION_CREDENTIALS: join(home, "vertex.json") });
    expect((await crew.shell(copy, place)).exitCode).toBe(1);
    await crew.agent(job());
    expect(readFileSync(join(folder, "vertex.json"), "utf8")).toBe("{}");
  });

  it("kills a hung agent and all its descendants", async () => {
    const { hire, job, folder } = site();
    const stop = new AbortController();
    const reply = (await hire(sh(HUNG))).agent(job({ signal: stop.signal }));
    await vi.waitUntil(() => allStarted(folder), { timeout: 30_000 });
    stop.abort();
    expect((await reply).fault).toBe("killed");
    expect(await stillBeating(folder)).toEqual([]);
  });

  it("leaves nothing running when the main process is killed outright", async () => {
    const { folder, startElsewhere } = site();
    const main = startElsewhere(sh(HUNG));
    await vi.waitUntil(() => allStarted(folder), { timeout: 30_000 });
    main.kill("SIGKILL");
    await expect.poll(() => stillBeating(folder), { timeout: 30_000 }).toEqual([]);
  });

  it("refuses to make the checkout writable", async () => {
    await expect(site().hire({ ...idle, writable: ["build"] })).rejects.toThrow("build, in your checkout");
  });
});
