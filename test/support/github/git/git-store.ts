import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { deflateSync } from "node:zlib";

export type GitObject = { type: "blob" | "tree" | "commit"; data: Buffer };

/**
 * A real bare repository. Objects and refs are written in git's loose format, so a commit costs no process; git itself
 * computes diffs, renames and merges.
 */
export class GitStore {
  readonly dir: string;
  readonly #objects = new Map<string, GitObject>();

  constructor(dir: string) {
    this.dir = dir;
    this.#save("HEAD", "ref: refs/heads/main\n");
    this.#save("config", "[core]\n\tbare = true\n");
  }

  write(type: GitObject["type"], data: Buffer): string {
    const loose = Buffer.concat([Buffer.from(`${type} ${data.length}\0`), data]);
    const oid = createHash("sha1").update(loose).digest("hex");
    if (!this.#objects.has(oid)) {
      this.#objects.set(oid, { type, data });
      const path = `objects/${oid.slice(0, 2)}/${oid.slice(2)}`;
      // An object file that git itself wrote is read-only, so it cannot be written again.
      if (!existsSync(join(this.dir, path))) this.#save(path, deflateSync(loose, { level: 1 }));
    }
    return oid;
  }

  find(oid: string): GitObject | undefined {
    if (!/^[0-9a-f]{40}$/.test(oid)) return undefined;
    if (!this.#objects.has(oid)) {
      const { stdout } = this.run(["cat-file", "--batch"], `${oid}\n`);
      const start = stdout.indexOf("\n") + 1;
      const [, type, size] = stdout.toString("utf8", 0, start - 1).split(" ");
      if (type === "blob" || type === "tree" || type === "commit") {
        this.#objects.set(oid, { type, data: stdout.subarray(start, start + Number(size)) });
      }
    }
    return this.#objects.get(oid);
  }

  read(oid: string): Buffer {
    const object = this.find(oid);
    if (!object) throw new Error(`${this.dir} has no object ${oid}`);
    return object.data;
  }

  setRef(ref: string, oid: string | null): void {
    if (oid) this.#save(ref, `${oid}\n`);
    else rmSync(join(this.dir, ref), { force: true });
  }

  /** Exit code 1 is a result, such as a merge conflict. Any higher code throws. */
  run(args: string[], input?: string | Buffer): { stdout: Buffer; ok: boolean } {
    const env = { PATH: process.env.PATH, GIT_DIR: this.dir, GIT_CONFIG_NOSYSTEM: "1" };
    const { status, stdout, stderr, error } = spawnSync("git", args, { env, input, maxBuffer: 2 ** 30 });
    if (status !== 0 && status !== 1) throw new Error(`git ${args.join(" ")}: ${error ?? stderr}`);
    return { stdout, ok: status === 0 };
  }

  #save(path: string, content: string | Buffer): void {
    const file = join(this.dir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
}
