import type { RunConfig } from "../../config/schema.ts";
import type { Crew, CrewOptions } from "./crew.ts";
import { claude } from "./runners/claude.ts";
import { codex } from "./runners/codex.ts";
import { command } from "./runners/command.ts";
import type { Runner } from "./runners/runner.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";

const RUNNERS = { claude, codex, command } satisfies Record<RunConfig["runner"][string], Runner>;

/** What all of a crew's processes share. */
export interface Hired {
  readonly options: CrewOptions;
  readonly confine: Sandbox;
  readonly redact: Crew["redact"];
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
