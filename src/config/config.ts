import type { Files } from "../input/files.ts";
import { type Checked, InputError } from "../input/input-error.ts";
import { parseYaml } from "../input/yaml.ts";
import { CONFIG_PATHS } from "./paths.ts";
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

/** For work that goes on while the config is broken. */
export function configOrDefaults(config: Checked<Config>): Config {
  return config.ok ? config.value : defaultConfig();
}
