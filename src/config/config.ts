import type { Files } from "../text/files.ts";
import { InputError, type Parsed } from "../text/input-error.ts";
import { parseYaml } from "../text/yaml.ts";
import { type Config, configSchema } from "./schema.ts";

export function defaultConfig(): Config {
  return configSchema.parse({});
}

/** @throws InputError if the config is broken. */
export function parseConfig(files: Files): Config {
  const [first, second] = [...files].filter(([path]) => CONFIG_PATHS.includes(path));
  if (!first) return defaultConfig();
  if (second) throw new InputError({ file: second[0], message: `${first[0]} exists too. Keep one of them.` });
  return parseYaml(first[0], first[1], configSchema);
}

/** For work that continues with the defaults while the config is broken. */
export function configOrDefaults(config: Parsed<Config>): Config {
  return config.ok ? config.value : defaultConfig();
}

export const CONFIG_PATHS: readonly string[] = [".github/swarm.yml", ".github/swarm.yaml"];

/** Where GitHub looks for CODEOWNERS, in its order. */
export const CODEOWNERS_PATHS: readonly string[] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

export const ORGANISATION_REPOSITORY = ".github";
