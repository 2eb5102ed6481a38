import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import { git, type Repository } from "../git/repository.ts";
import { InputError } from "../text/input-error.ts";
import { parseState, type RunState } from "./state.ts";

const SCRATCH = "swarmgate-run-";
const ownerSchema = z.object({ pid: z.number(), scratch: z.string() });

/** A run's folder, inside the git directory, where no checkout or `git clean` touches it. */
export class RunStore {
  readonly folder: string;
  readonly gitDir: string;

  constructor(folder: string) {
    this.folder = folder;
    this.gitDir = join(folder, "repository.git");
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
    const known = (existsSync(runs) ? readdirSync(runs) : [])
      .filter((id) => existsSync(join(runs, id, "run.json")))
      .sort()
      .slice(-5);
    const hint = known.length > 0 ? `The latest are ${known.join(", ")}.` : "This repository has none.";
    throw new InputError(`There is no run ${basename(this.folder)}. ${hint}`);
  }

  save(state: RunState): void {
    mkdirSync(this.folder, { recursive: true });
    writeFileAtomic.sync(join(this.folder, "run.json"), `${JSON.stringify(state, null, 2)}\n`);
  }

  /**
   * Takes the run for this process, and clears away what a killed one left. Returns a folder for worktrees, outside the
   * checkout so that no tool finds the user's own dependencies or config above them.
   */
  claim(): { scratch: string; release: () => void } {
    const file = join(this.folder, "owner.json");
    const clear = (scratch: string): void => {
      if (basename(scratch).startsWith(SCRATCH)) removeTree(scratch);
      rmSync(join(this.gitDir, "worktrees"), { recursive: true, force: true });
      rmSync(file, { force: true });
    };
    if (existsSync(file)) {
      const { pid, scratch } = ownerIn(file);
      if (isAlive(pid) && existsSync(scratch)) {
        throw new InputError(`Process ${pid} is working on this run. Stop it first, or if it is not, delete ${file}.`);
      }
      clear(scratch);
    }
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), SCRATCH)));
    writeFileSync(file, JSON.stringify({ pid: process.pid, scratch }), { flag: "wx" });
    return { scratch, release: () => clear(scratch) };
  }
}

/** A kill may have cut the file short. */
function ownerIn(file: string): z.output<typeof ownerSchema> {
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

function removeTree(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // Go makes its module cache read-only. What is left is in the temporary folder, and no reason to fail a run.
  }
}
