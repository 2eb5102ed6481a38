import { mkdtemp, realpath } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createExecutor } from "./agents/create-executor.ts";
import type { Executor } from "./agents/executor.ts";
import type { ExecuteOptions } from "./create-run.ts";
import type { Refusal } from "./rules/network.ts";
import { removeTree } from "./workspace/disk.ts";
import { RunRepository } from "./workspace/run-repository.ts";

// What `swarmgate verify` and `swarmgate doctor --run` use in place of a saved run: they call no agent, and keep nothing.

export type CommandOptions = Pick<ExecuteOptions, "checkout" | "config" | "env" | "progress" | "signal">;

export interface TemporaryRepository {
  /** Empty until `copyIn` fills it. */
  readonly repository: RunRepository;
  /** The temporary folder around it. */
  readonly scratch: string;
}

export async function withTemporaryRepository<T>(work: (temporary: TemporaryRepository) => Promise<T>): Promise<T> {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), "swarmgate-verify-")));
  const author = { name: "Swarmgate", email: "swarmgate@localhost" };
  try {
    return await work({ scratch, repository: new RunRepository(join(scratch, "repository.git"), author) });
  } finally {
    removeTree(scratch);
  }
}

/** Runs the project's commands as a run would, and needs no agent or key. @throws InputError if there is no sandbox. */
export function createCommandExecutor(
  { checkout, config, env }: CommandOptions,
  { repository, scratch }: TemporaryRepository,
  onRefusal: (refusal: Refusal) => void,
): Promise<Executor> {
  const folders = { checkout, gitDir: repository.gitDir, scratch: join(scratch, "homes") };
  return createExecutor({ config: config.run, profiles: [], env, ...folders, onRefusal });
}
