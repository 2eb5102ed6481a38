import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { describe, expect, it } from "vitest";
import { parseDiff } from "../../src/change/parse-diff.ts";
import { RunRepository } from "../../src/run/workspace/run-repository.ts";
import { copyIn, copyOut, copySubmodules } from "../../src/run/workspace/transfer.ts";
import { Worktrees } from "../../src/run/workspace/worktrees.ts";
import { scratch } from "../support/scratch.ts";

const MB = 1024 * 1024;
const AUTHOR = { name: "Alice", email: "alice@example.com" };

function userRepository(files = {}) {
  const user = scratch();
  user.git("init", "--initial-branch=main");
  user.commit("Start", { "src/a.js": "a\n", ...files });
  return user;
}

/** A run on the user's last commit, with one worktree checked out. */
async function workspace(user = userRepository(), checkout = user.root) {
  const { root: home } = scratch();
  const start = user.git("rev-parse", "HEAD");
  const state = { id: "1", base: start, start, head: start, branch: "swarm/a", drafts: {} };
  const repository = new RunRepository(join(home, "run.git"), AUTHOR);
  const copied = await copyIn(checkout, repository, state);
  const worktree = await new Worktrees(repository, home, undefined).create(start);
  await worktree.checkOut(start, undefined);
  const at = (path: string) => join(worktree.folder, path);
  const write = (files: Record<string, string>) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(at(path)), { recursive: true });
      writeFileSync(at(path), text);
    }
  };
  return {
    ...copied,
    state,
    start,
    repository,
    worktree,
    at,
    write,
    read: (path: string) => readFileSync(at(path), "utf8"),
    sh: (command: string) =>
      execFileSync("sh", ["-ec", command], { cwd: worktree.folder, stdio: "pipe", encoding: "utf8" }),
    grow(path: string, bytes: number) {
      write({ [path]: "" });
      truncateSync(at(path), bytes);
    },
    async snapshot() {
      const work = await worktree.snapshot(start);
      const reasons = Object.fromEntries(work.leftOut.map(({ path, reason }) => [path, reason]));
      return { work, reasons, paths: await repository.paths(work) };
    },
  };
}

describe("a snapshot", () => {
  it("holds additions, edits and removals, and a file that became a folder", async () => {
    const { sh, snapshot } = await workspace(userRepository({ b: "b", c: "c", "d/e": "e", ".gitignore": "dist\n" }));
    sh("echo new > src/a.js; rm -r b c d; mkdir c dist; touch c/f dist/g ':(x) *'; ln -s src d");
    expect(await snapshot()).toMatchObject({
      paths: [":(x) *", "b", "c", "c/f", "d", "d/e", "src/a.js"],
      work: { leftOut: [] },
    });
  });

  it("leaves out a huge file, new or grown or staged, and keeps the rest of the turn", async () => {
    const { at, grow, read, sh, snapshot, write } = await workspace();
    grow("staged.bin", 11 * MB);
    sh("git add staged.bin");
    for (const path of ["dump.bin", "src/a.js", "src/.gitignore"]) grow(path, 540 * MB);
    write({ "src/b.js": "b\n" });
    const { paths, reasons } = await snapshot();
    expect(paths).toEqual(["src/b.js"]);
    const tooLarge = ["dump.bin", "src/a.js", "src/.gitignore", "staged.bin"].map((path) => [
      path,
      "is larger than 10 MB",
    ]);
    expect(reasons).toEqual(Object.fromEntries(tooLarge));
    expect([existsSync(at("dump.bin")), read("src/a.js"), read("src/b.js")]).toEqual([false, "a\n", "b\n"]);
  });

  it("leaves out symlinks that lead out of the repository, and special files", async () => {
    const { at, read, sh, snapshot } = await workspace();
    for (const [path, target] of Object.entries({
      up: "../x",
      absolute: at("src"),
      here: ".",
      chain: "here/..",
      "src/in": "../src",
    }))
      symlinkSync(target, at(path));
    sh("rm src/a.js; mkfifo src/a.js .gitignore");
    const { paths, reasons } = await snapshot();
    expect(paths).toEqual(["here", "src/in"]);
    const [link, special] = ["is a symlink that leads out of the repository", "is a pipe, socket or device"];
    expect(reasons).toEqual({ up: link, absolute: link, chain: link, "src/a.js": special, ".gitignore": special });
    expect(read("src/a.js")).toBe("a\n");
  });

  it("keeps the real work when a turn writes too much, or too many files", async () => {
    const { at, grow, snapshot, write } = await workspace();
    for (const name of "abcd") grow(`data/${name}`, 9 * MB);
    write(Object.fromEntries(Array.from({ length: 5100 }, (_, count) => [`out/${count}`, ""])));
    write({ "src/a.js": "edited\n", "src/z.js": "new\n" });
    const { paths, reasons, work } = await snapshot();
    expect(paths).toEqual(expect.arrayContaining(["src/a.js", "src/z.js"]));
    expect(paths).toHaveLength(5000);
    expect(reasons["data/d"]).toBe("is past the 25 MB that one turn may change");
    expect(work.leftOut.at(-1).reason).toBe("is past the 5,000 files that one turn may write (and 84 more like it)");
    expect(readdirSync(at("out"))).toHaveLength(4996);
  });

  it("takes the files of a nested repository as ordinary ones, and leaves ignored repositories alone", async () => {
    const { at, sh, snapshot } = await workspace();
    sh("git init -q app; git init -q src; git init -q node_modules/x; touch app/b.js; rm .git; git init -q");
    expect(await snapshot()).toMatchObject({ paths: ["app/b.js"], work: { leftOut: [] } });
    expect(["app", "src", "node_modules/x"].map((path) => existsSync(at(`${path}/.git`)))).toEqual([
      false,
      false,
      true,
    ]);
    expect(sh("git log --format=%s")).toBe("Start\n");
  });

  it("holds nothing that the setup made, which is told the commit", async () => {
    const { snapshot, start, worktree, write } = await workspace();
    const calls = [];
    await worktree.checkOut(start, async (...args) => {
      calls.push(args);
      write({ "env/lib": "x", "src/a.js": "changed" });
      return { exitCode: 0, output: "" };
    });
    expect(calls).toEqual([[worktree.folder, start]]);
    expect((await snapshot()).paths).toEqual([]);
  });
});

it("survives read-only and unreadable folders, for a user who is not root", () => {
  const { root, write } = scratch();
  const source = (path: string) => JSON.stringify(fileURLToPath(new URL(`../../src/run/${path}.ts`, import.meta.url)));
  write({
    "main.ts": `
      import { execSync } from "node:child_process";
      import { existsSync } from "node:fs";
      import { RunStore } from ${source("store")};
      import { RunRepository } from ${source("workspace/run-repository")};
      import { copyIn } from ${source("workspace/transfer")};
      import { Worktrees } from ${source("workspace/worktrees")};
      const sh = (command, cwd) => execSync(command, { cwd, encoding: "utf8" }).trim();
      const start = sh("git init -q user; cd user; mkdir src; touch src/a; git add .; git commit -qm a; git rev-parse HEAD");
      const store = new RunStore(process.cwd() + "/run");
      const { scratch, release } = store.claim();
      const repository = new RunRepository(store.gitDir, ${JSON.stringify(AUTHOR)});
      await copyIn(process.cwd() + "/user", repository, { base: start, start, head: start });
      const worktree = await new Worktrees(repository, scratch, undefined).create(start);
      const lock = "rm -rf a; mkdir -p a/b node_modules/c; echo 1 | tee a/b/c src/a node_modules/c/d; chmod 0 a/b/c a/b node_modules/c; chmod 555 a src .";
      await worktree.checkOut(start);
      sh(lock, worktree.folder);
      const paths = await repository.paths(await worktree.snapshot(start));
      sh("chmod 700 node_modules/c;" + lock, worktree.folder);
      await worktree.checkOut(start);
      const left = sh("ls; cat src/a", worktree.folder);
      sh("chmod 700 node_modules/c;" + lock, worktree.folder);
      release();
      console.log(JSON.stringify({ paths, left, isRemoved: !existsSync(scratch) }));`,
  });
  const banner = { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' };
  buildSync({
    entryPoints: [join(root, "main.ts")],
    outfile: join(root, "main.mjs"),
    bundle: true,
    platform: "node",
    format: "esm",
    banner,
  });
  for (const folder of [root, dirname(root)]) chmodSync(folder, 0o777);
  const nobody = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const env = { PATH: process.env.PATH, HOME: dirname(root), TMPDIR: root };
  const { stdout, stderr } = spawnSync(process.execPath, ["main.mjs"], { cwd: root, env, encoding: "utf8", ...nobody });
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({ paths: ["a/b/c", "src/a"], left: "node_modules\nsrc", isRemoved: true });
});

describe("a repository that holds huge files", () => {
  const lines = `${"x".repeat(999)}\n`.repeat(11_000);

  it("shows guards every changed line of one, and that another moved or went", async () => {
    const { at, repository, snapshot, write } = await workspace(
      userRepository({ a: `old\n${lines}tail\n`, b: `b${lines}`, c: `c${lines}` }),
    );
    write({ a: `key\n${lines}` });
    renameSync(at("b"), at("moved"));
    rmSync(at("c"));
    const { work, paths } = await snapshot();
    expect([paths, work.leftOut]).toEqual([["a", "b", "c", "moved"], []]);
    const edits = await repository.edits(work);
    expect(edits[0].before).toMatch(/\nold\n.*\ntail\n/s);
    expect(edits[0].after).toContain("\nkey\n");
    for (const { before, after, isExcerpt } of edits)
      expect([isExcerpt, before === after, before.length + after.length < MB]).toEqual([true, false, true]);
    expect(await repository.read([`${work.commit}:a`, `${work.commit}:src/a.js`])).toEqual([
      expect.stringContaining("too large"),
      "a\n",
    ]);
  });

  it("leaves out a rewrite of one, and refuses to vouch for a commit that has it", async () => {
    const { repository, snapshot, start, write } = await workspace(userRepository({ a: lines }));
    const rewritten = lines.replaceAll("x\n", "y\n");
    write({ a: rewritten, b: "b" });
    expect(await snapshot()).toMatchObject({
      paths: ["b"],
      reasons: { a: "is larger than 10 MB, and more than 1 MB of it changed" },
    });
    for (const path of ["a", "new"]) {
      const commit = await repository.withFiles(start, new Map([[path, rewritten]]), "Forged");
      await expect(repository.edits({ from: start, commit })).rejects.toThrow(`${path} is larger than 10 MB`);
    }
  });

  it("names every file in a patch that would be too long", async () => {
    const { repository, start } = await workspace();
    const long = lines.slice(0, 3 * MB);
    const commit = await repository.withFiles(
      start,
      new Map([
        ['a "é"', long],
        ["b c", long],
        ["src/a.js", "b\n"],
      ]),
      "Add",
    );
    const files = parseDiff(await repository.patch({ from: start, commit }), "the patch");
    expect(files.map(({ path, status, additions }) => [path, status, additions]).sort()).toEqual([
      ['a "é"', "added", 0],
      ["b c", "added", 0],
      ["src/a.js", "modified", 1],
    ]);
  });
});

it("lists, searches and replaces a commit's files", async () => {
  const user = userRepository({ "run.sh": "echo -a.b*\n" });
  chmodSync(join(user.root, "run.sh"), 0o755);
  user.commit("Make it executable");
  const { repository, start } = await workspace(user);
  const commit = await repository.withFiles(
    start,
    new Map([
      ["run.sh", "true\n"],
      ["x/y", "y"],
    ]),
    "Replace",
  );
  expect(await repository.files(commit)).toEqual([
    { path: "run.sh", mode: "100755" },
    { path: "src/a.js", mode: "100644" },
    { path: "x/y", mode: "100644" },
  ]);
  const asked = [
    [start, "-a.b*"],
    [start, "e.ho"],
    [commit, "-a.b*"],
    [commit, "true"],
  ];
  expect(await Promise.all(asked.map(([where, text]) => repository.mentions(where, text)))).toEqual([
    true,
    false,
    false,
    true,
  ]);
});

describe("a partial clone", () => {
  function clone(filter: string) {
    const origin = userRepository({ "b.txt": "old\n" });
    origin.commit("Second", { "b.txt": "new\n" });
    origin.git("config", "uploadpack.allowFilter", "true");
    const user = scratch();
    user.git("clone", "--no-checkout", `--filter=${filter}`, `file://${origin.root}`, ".");
    return { origin, user };
  }

  it.each(["blob:none", "tree:0"])("made with %s runs, and gets the branch", async (filter) => {
    const { user } = clone(filter);
    const { read, repository, snapshot, state, write } = await workspace(user);
    expect(read("b.txt")).toBe("new\n");
    write({ "b.txt": "done\n" });
    await copyOut(user.root, repository, { ...state, head: (await snapshot()).work.commit });
    expect(user.git("show", "swarm/a:b.txt")).toBe("done");
    expect(user.git("rev-list", "--count", "swarm/a")).toBe("3");
  });

  it("needs its remote only for files that it lacks", async () => {
    const [empty, full] = [clone("blob:none"), clone("blob:none")];
    full.user.git("checkout", "main");
    for (const { origin } of [empty, full]) rmSync(origin.root, { recursive: true });
    await expect(workspace(empty.user)).rejects.toThrow(/is a partial clone.*could not be downloaded from `origin`/);
    expect((await workspace(full.user)).read("b.txt")).toBe("new\n");
  });
});

describe("submodules", () => {
  function withSubmodules() {
    const [inner, library, user] = [
      userRepository({ deep: "deep\n" }),
      userRepository({ file: "recorded\n" }),
      userRepository(),
    ];
    const submodule = (parent, ...args) => parent.git("-c", "protocol.file.allow=always", "submodule", ...args);
    submodule(library, "add", inner.root, "inner");
    library.commit("Add inner");
    submodule(user, "add", library.root, "vendor/lib");
    submodule(user, "update", "--init", "--recursive");
    user.commit("Add lib");
    return user;
  }

  it("are there at their recorded commits, nested ones too", async () => {
    const user = withSubmodules();
    user.write({ "vendor/lib/file": "the user's own edit\n" });
    user.git("-C", "vendor/lib", "commit", "-am", "Later");
    const { missingSubmodules, read, snapshot } = await workspace(user);
    expect([missingSubmodules, read("vendor/lib/file"), read("vendor/lib/inner/deep")]).toEqual([
      [],
      "recorded\n",
      "deep\n",
    ]);
    expect(await snapshot()).toMatchObject({ paths: [], work: { leftOut: [] } });
  });

  it("lose an agent's edits, which are named, and its git config is not obeyed", async () => {
    const { at, read, sh, snapshot, write } = await workspace(withSubmodules());
    sh(`cd vendor/lib; git init -q; git config core.fsmonitor 'touch ${at("obeyed")}'`);
    write({ "vendor/lib/file": "edited\n", "vendor/lib/inner/new": "new\n", "src/a.js": "b\n" });
    const { paths, reasons } = await snapshot();
    expect(paths).toEqual(["src/a.js"]);
    expect(reasons).toEqual({
      "vendor/lib/file": "is inside a submodule",
      "vendor/lib/inner/new": "is inside a submodule",
    });
    expect([read("vendor/lib/file"), existsSync(at("obeyed")), existsSync(at("vendor/lib/.git"))]).toEqual([
      "recorded\n",
      false,
      false,
    ]);
  });

  it("are not written through a symlink that takes a folder's place", async () => {
    const { read, sh, snapshot } = await workspace(withSubmodules());
    const elsewhere = scratch();
    elsewhere.write({ "lib/mine": "mine" });
    sh(`rm -r vendor; ln -s ${elsewhere.root} vendor`);
    expect((await snapshot()).paths).toEqual([]);
    expect([readdirSync(join(elsewhere.root, "lib")), read("vendor/lib/file")]).toEqual([["mine"], "recorded\n"]);
  });

  it("are named if the source lacks them, and can come from another checkout", async () => {
    const [user, bare] = [withSubmodules(), scratch()];
    bare.git("clone", "--bare", user.root, ".");
    const { at, missingSubmodules, read, repository, start, state, worktree } = await workspace(user, bare.root);
    expect([missingSubmodules, readdirSync(at("vendor/lib"))]).toEqual([["vendor/lib"], []]);
    user.git("-C", "vendor/lib", "submodule", "deinit", "inner");
    expect(await copySubmodules(user.root, repository, state)).toEqual({ missingSubmodules: ["vendor/lib/inner"] });
    await worktree.checkOut(start, undefined);
    expect(read("vendor/lib/file")).toBe("recorded\n");
  });
});
