import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { allStarted, createWorkspace, HUNG, stillRunning } from "./workspace.ts";

const sh = (script) => ({ runner: "command", command: ["sh", "-c", script] });
const idle = sh("true");
const ok = (output) => ({ exitCode: 0, output });
/** A script that prints the paths for which the command succeeds. */
const which = (command, paths) =>
  `${paths.map((path) => `(${command} ${path}) >/dev/null 2>&1 && echo ${path}`).join("; ")}; true`;

describe("the sandbox", () => {
  it("allows writes in the worktree, the private home and run.writable, and nowhere else", async () => {
    const { newExecutor, processOptions, home, checkout, gitDir, other, folder } = createWorkspace();
    const executor = await newExecutor({ ...idle, writable: ["~/shared"] });
    const outside = [home, checkout, gitDir, other, `${folder}/..`].map((path) => `${path}/new`);
    const allowed = ["new", `${home}/shared/new`];
    const { output } = await executor.shell(which("touch", [...outside, ".git", ...allowed]), processOptions);
    expect(output.trim().split("\n")).toEqual(allowed);
    expect(outside.filter(existsSync)).toEqual([]);
    expect(await executor.shell("touch ~/own ~/shared/too && ! rm .git 2>/dev/null", processOptions)).toEqual(ok(""));
    expect([`${home}/own`, `${home}/shared/too`].map(existsSync)).toEqual([false, true]);
  });

  it("hides the home, the checkout, other worktrees and sockets, while git still works", async () => {
    const { newExecutor, processOptions, write, home, checkout, other, root } = createWorkspace();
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
    const executor = await newExecutor(idle);
    expect(await executor.shell(which("test -e", [...hidden, "README.md"]), processOptions)).toEqual(ok("README.md\n"));
    expect(await executor.shell("git log --format=%s && touch a && git status --short", processOptions)).toEqual(
      ok("Start\n?? a\n"),
    );
  });

  it("keeps a read-only agent from writing", async () => {
    const { newExecutor, turn, changes } = createWorkspace();
    const executor = await newExecutor(sh(`touch new; rm README.md; printf '{"read":"%s"}' "$(cat README.md)"`));
    expect((await executor.agent(turn({ task: { policy: "read-only" } }))).answer).toEqual({ read: "Hello" });
    expect(changes()).toBe("");
  });

  it("shares the package cache between worktrees, but not the home", async () => {
    const { newExecutor, processOptions, other } = createWorkspace();
    const executor = await newExecutor(idle);
    await executor.shell("echo cached > ~/.cache/a; echo own > ~/b", processOptions);
    const read = "cat ~/.cache/a ~/b 2>/dev/null";
    expect((await executor.shell(read, processOptions)).output).toBe("cached\nown\n");
    expect((await executor.shell(read, { ...processOptions, folder: other })).output).toBe("cached\n");
  });

  it("runs toolchains from the home, read-only, without the logins beside them", async () => {
    const { newExecutor, processOptions, write, home } = createWorkspace();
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
    const executor = await newExecutor(idle, { PATH: [...folders, process.env.PATH].join(":") });

    expect(await executor.shell("rustish && nodeish && pyish", processOptions)).toEqual(ok("rust\nnpm\npipx\n"));
    const logins = [".cargo/credentials.toml", "npm-global/etc/npmrc", ".local/share/keyrings/login"];
    expect(
      await executor.shell(
        which(
          "cat",
          logins.flatMap((path) => [`${home}/${path}`, `~/${path}`]),
        ),
        processOptions,
      ),
    ).toEqual(ok(""));
    expect(await executor.shell(which("touch", [`${home}/.cargo/bin/x`, "~/.rustup/x"]), processOptions)).toEqual(
      ok(""),
    );
  });

  it("lets a version manager rewrite its shims, in a copy", async () => {
    const { newExecutor, processOptions, write, home } = createWorkspace();
    write(home, { ".pyenv/shims/pipish": '#!/bin/sh\ncp "$0" ~/.pyenv/shims/installed && echo done' });
    const executor = await newExecutor(idle, { PATH: `${home}/.pyenv/shims:${process.env.PATH}` });
    expect(await executor.shell("pipish", processOptions)).toEqual(ok("done\n"));
    expect((await executor.shell("command -v installed", processOptions)).exitCode).toBe(0);
    expect(existsSync(`${home}/.pyenv/shims/installed`)).toBe(false);
  });

  it("keeps the user's package mirror, without its token", async () => {
    const { newExecutor, processOptions, write, home } = createWorkspace();
    write(home, { ".npmrc": "registry=http://127.0.0.1:9/\n//127.0.0.1:9/:_authToken=abc\n" });
    expect(await (await newExecutor(idle)).shell("cat ~/.npmrc", processOptions)).toEqual(
      ok("registry=http://127.0.0.1:9/\n"),
    );
  });

  it.each([
    ["the home", "home", "agents/main.mjs", () => ["node", "~/agents/main.mjs"]],
    ["the checkout", "checkout", "tools/main.mjs", () => ["./tools/main.mjs"]],
    ["a temporary folder", "root", "bot/main.mjs", (root) => ["node", join(root, "bot/main.mjs")]],
  ])("starts a command whose script and its imports lie in %s", async (_, where, script, command) => {
    const workspace = createWorkspace();
    workspace.write(workspace[where], {
      [script]: "#!/usr/bin/env node\nimport './part.mjs'",
      [script.replace("main", "part")]: "console.log('{}')",
    });
    const executor = await workspace.newExecutor({ runner: "command", command: command(workspace.root) });
    expect(await executor.agent(workspace.turn())).toMatchObject({ answer: {} });
  });

  it("shows a script that lies directly in the home, and nothing beside it", async () => {
    const { newExecutor, turn, write, home } = createWorkspace();
    write(home, { ".netrc": "private", "agent.sh": `#!/bin/sh\ntest -e ${home}/.netrc || echo {}` });
    expect(await (await newExecutor({ runner: "command", command: ["~/agent.sh"] })).agent(turn())).toMatchObject({
      answer: {},
    });
  });

  it("shows a credential file to the agent, and not to a command", async () => {
    const { newExecutor, turn, processOptions, write, home, folder } = createWorkspace();
    write(home, { "vertex.json": "{}" });
    const copy = `cp ${home}/vertex.json .`;
    const executor = await newExecutor(sh(copy), { GOOGLE_APPLICATION_CREDENTIALS: join(home, "vertex.json") });
    expect((await executor.shell(copy, processOptions)).exitCode).toBe(1);
    await executor.agent(turn());
    expect(readFileSync(join(folder, "vertex.json"), "utf8")).toBe("{}");
  });

  it("kills a hung agent and all its descendants", async () => {
    const { newExecutor, turn, folder } = createWorkspace();
    const stop = new AbortController();
    const reply = (await newExecutor(sh(HUNG))).agent(turn({ signal: stop.signal }));
    await vi.waitUntil(() => allStarted(folder), { timeout: 30_000 });
    stop.abort();
    expect((await reply).fault).toBe("killed");
    expect(await stillRunning(folder)).toEqual([]);
  });

  it("leaves nothing running when the main process is killed outright", async () => {
    const { folder, startInOwnProcess } = createWorkspace();
    const main = startInOwnProcess(sh(HUNG));
    await vi.waitUntil(() => allStarted(folder), { timeout: 30_000 });
    main.kill("SIGKILL");
    await expect.poll(() => stillRunning(folder), { timeout: 30_000 }).toEqual([]);
  });

  it("refuses to make the checkout writable", async () => {
    await expect(createWorkspace().newExecutor({ ...idle, writable: ["build"] })).rejects.toThrow(
      "build, in your checkout",
    );
  });
});
