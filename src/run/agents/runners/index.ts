import type { RunConfig } from "../../../config/schema.ts";
import type { Executor, ExecutorOptions } from "../executor.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";
import type { Runner } from "./runner.ts";

const RUNNERS = { claude, codex, command } satisfies Record<RunConfig["runner"][string], Runner>;

/** What all of a crew's processes share. */
export interface ExecutorContext {
  readonly options: ExecutorOptions;
  readonly confine: Sandbox;
  readonly redact: Executor["redact"];
}

function ofProfile<T>(settings: Readonly<Record<string, T>>, profile: string): T | undefined {
  return (Object.hasOwn(settings, profile) ? settings[profile] : undefined) ?? settings.default;
}

export function runnerOf(profile: string, config: RunConfig): Runner {
  return RUNNERS[ofProfile(config.runner, profile) ?? "claude"];
}

export function modelOf(profile: string, config: RunConfig): string | null {
  return ofProfile(config.models, profile) ?? null;
}
