import { DEFAULT_RUNNER, type RunConfig, type RunnerName } from "../../../config/schema.ts";
import type { VariableNames } from "../variables.ts";
import { acp } from "./acp.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { command } from "./command.ts";
import { copilot } from "./copilot.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { modelFor, runnerNameFor } from "./profile-settings.ts";
import type { Runner } from "./runner.ts";

/** To add a runner, list it here and in the config's `RUNNER_NAMES`. The compiler checks that the two agree. */
export const RUNNERS: Readonly<Record<RunnerName, Runner>> = {
  claude,
  codex,
  gemini,
  copilot,
  opencode,
  acp,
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

export function runnerFor(profile: string, config: RunConfig): Runner {
  return RUNNERS[runnerNameFor(profile, config)];
}

/** The secrets of which any one signs in the profile's runner, for the profile's model. */
export function secretsFor(profile: string, config: RunConfig): readonly string[] {
  const runner = runnerFor(profile, config);
  return runner.secretsFor?.(modelFor(profile, config)) ?? runner.credentials.secrets;
}

/** The arguments of `npm install --global` for the config's CLIs. npm 12 runs only the install scripts that are named. */
export function installArguments(config: RunConfig): string[] {
  return configuredRunners(config)
    .flatMap(({ npmPackage }) => npmPackage ?? [])
    .flatMap(({ name, version, needsInstallScript }) => [
      `${name}@${version}`,
      ...(needsInstallScript ? [`--allow-scripts=${name}`] : []),
    ]);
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
