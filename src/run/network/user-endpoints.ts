import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { type Endpoint, urlEndpoint } from "../../config/hosts.ts";
import type { Preset } from "../../config/network.ts";
import { isFile } from "../agents/locate.ts";
import { pickVariables, variableNames } from "../agents/variables.ts";
import type { UserEndpoints } from "../rules/network.ts";

/** The variables, and the files of the home folder or the system, that name a mirror. */
const MIRROR_SETTINGS: readonly { preset: Preset; variables: string; files: readonly string[] }[] = [
  {
    preset: "npm",
    variables: "NPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER COREPACK_NPM_REGISTRY",
    files: [".npmrc", ".yarnrc", ".yarnrc.yml", "/etc/npmrc", resolve(process.execPath, "../../etc/npmrc")],
  },
  {
    preset: "pypi",
    variables: "PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS UV_INDEX_URL UV_DEFAULT_INDEX",
    files: [".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", "/etc/pip.conf", "/etc/uv/uv.toml"],
  },
  { preset: "go", variables: "GOPROXY GOSUMDB", files: [".config/go/env"] },
  { preset: "cargo", variables: "", files: [".cargo/config.toml"] },
  { preset: "maven", variables: "", files: [".m2/settings.xml"] },
];
/** A setting such as `registry=`, `index-url =`, `<url>` or `GOPROXY=`, or a line on which a list of URLs goes on. */
const MIRROR_LINE =
  /^\s*(["']?https?:|<url>|["']?[\w@:.-]*(registry|index|url|links|goproxy|gosumdb)[\w-]*["']?[\s=:])/i;

const GATEWAY_VARIABLES = variableNames(`
  ANTHROPIC_BASE_URL ANTHROPIC_BEDROCK_BASE_URL ANTHROPIC_VERTEX_BASE_URL OPENAI_BASE_URL OPENAI_API_BASE
  GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL COPILOT_PROVIDER_BASE_URL
`);

function endpointsIn(texts: readonly string[]): Endpoint[] {
  return texts.flatMap((text) => text.match(/https?:\/\/[^\s"',|<]+/gi) ?? []).flatMap((url) => urlEndpoint(url) ?? []);
}

export function readUserEndpoints(env: NodeJS.ProcessEnv, home: string): UserEndpoints {
  const mirrors = MIRROR_SETTINGS.flatMap(({ preset, variables, files }) => {
    const lines = files
      .map((path) => resolve(home, path))
      .filter(isFile)
      .flatMap((file) => readFileSync(file, "utf8").split("\n"))
      .filter((line) => MIRROR_LINE.test(line));
    const values = Object.values(pickVariables(env, variableNames(variables)));
    return endpointsIn([...values, ...lines]).map((endpoint) => ({ ...endpoint, preset }));
  });
  return { mirrors, gateways: endpointsIn(Object.values(pickVariables(env, GATEWAY_VARIABLES))) };
}
