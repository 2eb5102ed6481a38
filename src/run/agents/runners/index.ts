import { DEFAULT_RUNNER, type RunConfig, type RunnerName } from "../../../config/schema.ts";
import type { VariableNames } from "../variables.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";
import type { Runner } from "./runner.ts";

/** To add a runner, list it here and in the config's `RUNNER_NAMES`. The compiler checks that the two agree. */
export const RUNNERS: Readonly<Record<RunnerName, Runner>> = {
  claude,
  codex,
  command,
};

/** Every runner's credentials, whichever runner is in use. Setup and verify commands never see them. */
export const MODEL_CREDENTIALS: VariableNames = Object.values(RUNNERS).flatMap(({ credentials }) => [
  ...credentials.secrets,
  ...credentials.variables,
  ...credentials.files,
]);

/** The credentials whose value is the path of a file. */
export const CREDENTIAL_FILES: VariableNames = Object.values(RUNNERS).flatMap(({ credentials }) => credentials.files);

function settingFor<T>(profile: string, settings: Readonly<Record<string, T>>): T | undefined {
  return (Object.hasOwn(settings, profile) ? settings[profile] : undefined) ?? settings.default;
}

export function runnerFor(profile: string, config: RunConfig): Runner {
  return RUNNERS[settingFor(profile, config.runner) ?? DEFAULT_RUNNER];
}

/** Null leaves the choice to the agent CLI. */
export function modelFor(profile: string, config: RunConfig): string | null {
  return settingFor(profile, config.models) ?? null;
}

/** Every runner that the config uses for any model profile, the default included. */
export function configuredRunners(config: RunConfig): Runner[] {
  const names: string[] = Object.values({ default: DEFAULT_RUNNER, ...config.runner });
  return Object.entries(RUNNERS).flatMap(([name, runner]) => (names.includes(name) ? runner : []));
}

/** Why agents may not review a fork's pull request with this config. Undefined if all its runners are safe there. */
export function forkRefusalReason(config: RunConfig): string | undefined {
  return configuredRunners(config)
    .map((runner) => runner.forkSafety(config))
    .find((safety) => !safety.safe)?.reason;
}
