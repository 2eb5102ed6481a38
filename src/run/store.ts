import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import * as z from "zod";
import { git, type Repository } from "../git/repository.ts";
import { InputError } from "../text/input-error.ts";
import { parseState, type RunState } from "./state.ts";
import { removeTree, writingTo } from "./workspace/disk.ts";

const SCRATCH_PREFIX = "swarmgate-run-";
const ownerSchema = z.object({ pid: z.number(), scratch: z.string() });

/** A run's folder, inside the git directory, where no checkout or `git clean` touches it. */
export class RunStore {
  readonly folder: string;
  readonly gitDir: string;
  /** The request's images, if it has any. Every agent gets them. */
  readonly imagesFolder: string;

  constructor(folder: string) {
    this.folder = folder;
    this.gitDir = join(folder, "repository.git");
    this.imagesFolder = join(folder, "images");
  }

  static async of({ root }: Repository, id: string): Promise<RunStore> {
    if (!/^[\w-]+$/.test(id)) throw new InputError("That is no run's id. An id looks like 20260131-4f2a9c.");
    const gitDir = await git(root, ["rev-parse", "--path-format=absolute", "--git-common-dir"]);
    return new RunStore(join(gitDir.replace(/\n$/, ""), "swarmgate", "runs", id));
  }

  load(): RunState {
    const file = join(this.folder, "run.json");
    if (existsSync(file)) return parseState(file, readFileSync(file, "utf8"));
    const runs = join(this.folder, "..");
    const latest = (existsSync(runs) ? readdirSync(runs) : [])
      .filter((id) => existsSync(join(runs, id, "run.json")))
      .sort()
      .slice(-5);
    const hint = latest.length > 0 ? `The latest are ${latest.join(", ")}.` : "This repository has none.";
    throw new InputError(`There is no run ${basename(this.folder)}. ${hint}`);
  }

  save(state: RunState): void {
    writingTo(this.folder, () => {
      mkdirSync(this.folder, { recursive: true });
      // Not `write-file-atomic`: on a full disk it takes a short write for success, and replaces the good file.
      const temporary = join(this.folder, "run.json.new");
      writeFileSync(temporary, `${JSON.stringify(state, null, 2)}\n`, { flush: true });
      renameSync(temporary, join(this.folder, "run.json"));
    });
  }

  /**
   * Locks the run for this process, and removes what a killed process left. Returns a scratch folder for worktrees. It is
   * outside the checkout, so that no tool finds the user's own dependencies or config in a parent folder.
   */
  claim(): { scratch: string; release: () => void } {
    const file = join(this.folder, "owner.json");
    const cleanUp = (scratch: string): void => {
      if (basename(scratch).startsWith(SCRATCH_PREFIX)) removeTree(scratch);
      rmSync(join(this.gitDir, "worktrees"), { recursive: true, force: true });
      rmSync(file, { force: true });
    };
    if (existsSync(file)) {
      const { pid, scratch } = readOwner(file);
      if (isAlive(pid) && existsSync(scratch)) {
        throw new InputError(`Process ${pid} is working on this run. Stop it first, or if it is not, delete ${file}.`);
      }
      cleanUp(scratch);
    }
    const scratch = realpathSync(writingTo(tmpdir(), () => mkdtempSync(join(tmpdir(), SCRATCH_PREFIX))));
    try {
      writingTo(this.folder, () => {
        mkdirSync(this.folder, { recursive: true });
        writeFileSync(file, JSON.stringify({ pid: process.pid, scratch }), { flag: "wx" });
      });
    } catch (error) {
      removeTree(scratch);
      throw error;
    }
    return { scratch, release: () => cleanUp(scratch) };
  }
}

/** A process that was killed while writing leaves a broken file, which counts as no owner. */
function readOwner(file: string): z.output<typeof ownerSchema> {
  try {
    return ownerSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    return { pid: process.pid, scratch: "" };
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
