import { gateWarnings } from "../config/gate-warnings.ts";
import type { Config, RunConfig } from "../config/schema.ts";
import { recipeWarnings } from "../plan/roster/recipe-warnings.ts";
import type { Roster } from "../plan/roster/roster.ts";
import { readOverrides } from "../plan/routing/overrides.ts";
import { hasFilesPlaceholder } from "../run/rules/fill-test-files.ts";
import { suggestion } from "../text/suggestion.ts";

/**
 * Settings that parse but cannot work. They are only warnings, because an invalid config makes the gate block all
 * merges.
 */
export function configWarnings(config: Config, roster: Roster): string[] {
  const { persona_router, run } = config;
  return [
    ...readOverrides([], roster, persona_router).notes,
    ...gateWarnings(config),
    ...commandWarnings(run),
    ...profileWarnings(run, roster),
    ...[...roster.recipes.values()].flatMap(recipeWarnings),
  ];
}

function commandWarnings({ runner, command, verify }: RunConfig): string[] {
  const user = Object.values(runner).find((name) => name === "command" || name === "acp");
  return [
    user !== undefined &&
      command.length === 0 &&
      `\`run.runner\` is \`${user}\`, but \`run.command\` names no program. Set it.`,
    user === undefined && command.length > 0 && "`run.command` has no effect until `run.runner` is `command` or `acp`.",
    verify.test_files !== undefined &&
      !hasFilesPlaceholder(verify.test_files) &&
      "`run.verify.test_files` must say where the files go, with `{files}`.",
  ].filter((warning) => warning !== false);
}

function profileWarnings(run: RunConfig, { recipes }: Roster): string[] {
  const profiles = [...recipes.values()].flatMap(({ roles }) => roles.map(({ model_profile }) => model_profile));
  const known = ["default", ...profiles];
  return (["runner", "models"] as const).flatMap((key) =>
    Object.keys(run[key])
      .filter((name) => !known.includes(name))
      .map((name) => `\`run.${key}.${name}\` is no role's model profile. ${suggestion(name, known)}`),
  );
}
