import { DEFAULT_RUNNER, type RunConfig, type RunnerName } from "../../../config/schema.ts";

function settingFor<T>(profile: string, settings: Readonly<Record<string, T>>): T | undefined {
  return (Object.hasOwn(settings, profile) ? settings[profile] : undefined) ?? settings.default;
}

export function runnerNameFor(profile: string, config: RunConfig): RunnerName {
  return settingFor(profile, config.runner) ?? DEFAULT_RUNNER;
}

/** Null leaves the choice to the runner. */
export function modelFor(profile: string, config: RunConfig): string | null {
  return settingFor(profile, config.models) ?? null;
}
