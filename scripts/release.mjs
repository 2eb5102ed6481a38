// Releases the checked-out commit to `origin` as the version in package.json. docs/releasing.md says what users get.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseDocument } from "yaml";

const NUMBER = "(?:0|[1-9]\\d*)";
const VERSION = new RegExp(`^(${NUMBER})\\.${NUMBER}\\.${NUMBER}(-[\\dA-Za-z-]+(?:\\.[\\dA-Za-z-]+)*)?$`);

const gitWith = (options, ...args) => execFileSync("git", args, { encoding: "utf8", stdio: "pipe", ...options }).trim();
const git = (...args) => gitWith({}, ...args);

/** What each tag of `origin` points to, lowest version first. Local tags may be stale. */
function remoteTags() {
  const lines = git("ls-remote", "--tags", "--refs", "--sort=version:refname", "origin");
  return new Map([...lines.matchAll(/^(\w+)\trefs\/tags\/(.+)$/gm)].map(([, id, name]) => [name, id]));
}

function fetched(ref) {
  git("fetch", "--no-tags", "origin", ref);
  return git("rev-parse", "FETCH_HEAD^{commit}");
}

/** A child of HEAD that adds dist/. It is made in an index of its own, so no branch and no staged file changes. */
function releaseCommit(tag, manifest) {
  // A leftover in dist/ would be released with the rest.
  rmSync("dist", { recursive: true, force: true });
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "pipe" });
  const folder = mkdtempSync(join(tmpdir(), "release-"));
  const env = { ...process.env, GIT_INDEX_FILE: join(folder, "index") };
  try {
    gitWith({ env }, "read-tree", "HEAD");
    gitWith({ env }, "add", "--force", "dist");
    const replace = (path, input) => {
      const blob = gitWith({ input }, "hash-object", "-w", "--stdin");
      gitWith({ env }, "update-index", "--cacheinfo", `100644,${blob},${path}`);
    };
    const action = parseDocument(readFileSync("action.yml", "utf8"));
    action.setIn(["runs", "main"], "dist/action.js");
    replace("action.yml", action.toString({ lineWidth: 0 }));
    // If a git dependency has a build script, npm installs every development tool to run it, and fails under --global.
    replace("package.json", `${JSON.stringify({ ...manifest, scripts: undefined }, null, 2)}\n`);
    return git("commit-tree", "-p", "HEAD", "-m", `Release ${tag}`, gitWith({ env }, "write-tree"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function release() {
  if (process.argv.length > 2) throw new Error("This takes no arguments. It releases the version in package.json.");
  process.chdir(git("rev-parse", "--show-toplevel"));
  if (git("status", "--porcelain", "--untracked-files=normal") !== "") {
    throw new Error("There is uncommitted work, which would get into the build. Commit or remove it.");
  }
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  const [, major, prerelease] = VERSION.exec(manifest.version) ?? [];
  if (major === undefined) {
    throw new Error(`package.json has the version ${manifest.version}. Write it as 1.2.3 or 1.2.3-rc.1.`);
  }
  if (spawnSync("git", ["merge-base", "--is-ancestor", "HEAD", fetched("HEAD")]).status !== 0) {
    throw new Error("This commit is not on origin's default branch. Merge it first.");
  }

  const [tag, moving] = [`v${manifest.version}`, `v${major}`];
  const tags = remoteTags();
  if (tags.has(tag)) {
    const released = fetched(`refs/tags/${tag}`);
    const [parents, subject] = git("log", "-1", "--format=%P%n%s", released).split("\n");
    if (parents === git("rev-parse", "HEAD") && subject === `Release ${tag}`) {
      return `${tag} is already released as ${released}. Nothing changed.`;
    }
    throw new Error(`${tag} exists, and users may have pinned it. Raise the version in package.json.`);
  }

  const latest = [...tags.keys()].findLast((name) => new RegExp(`^${moving}\\.\\d+\\.\\d+$`).test(name));
  const moves = !prerelease && (latest === undefined || tag.localeCompare(latest, "en", { numeric: true }) > 0);
  const commit = releaseCommit(tag, manifest);
  const names = moves ? [tag, moving] : [tag];
  // Pushes both tags or neither, and only if nobody has moved them since they were read.
  const leases = names.map((name) => `--force-with-lease=refs/tags/${name}:${tags.get(name) ?? ""}`);
  git("push", "--atomic", ...leases, "origin", ...names.map((name) => `${commit}:refs/tags/${name}`));
  return `Released ${commit} as ${names.join(" and ")}.`;
}

try {
  console.log(release());
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
