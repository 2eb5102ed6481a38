import type { Files } from "../../text/files.ts";

const SETUP_NODE = "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0";
const SETUP_PYTHON = "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0";
const SETUP_GO = "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0";

interface ToolchainRule {
  /** The step is added if one of these exists, and is given the first that does. */
  readonly files: readonly string[];
  readonly unless?: string;
  readonly step: (file: string) => string;
}

const install = (name: string, command: string) => (): string => `- name: Install ${name}\n  run: ${command}`;

/**
 * Tools that GitHub's Ubuntu image lacks, or whose version a repository pins. Caches stay off, so that agents' code
 * cannot poison them.
 */
const TOOLCHAIN_RULES: readonly ToolchainRule[] = [
  {
    files: [".nvmrc", ".node-version"],
    step: (file) => `- uses: ${SETUP_NODE}\n  with:\n    node-version-file: ${file}\n    package-manager-cache: false`,
  },
  { files: ["pnpm-lock.yaml"], step: install("pnpm", "npm install --global pnpm") },
  { files: [".yarnrc.yml"], step: install("Yarn", "npm install --global --force corepack") },
  { files: ["bun.lock", "bun.lockb"], step: install("Bun", "npm install --global bun") },
  {
    files: [".python-version"],
    unless: "uv.lock",
    step: (file) => `- uses: ${SETUP_PYTHON}\n  with:\n    python-version-file: ${file}`,
  },
  { files: ["uv.lock"], step: install("uv", "pipx install uv") },
  { files: ["poetry.lock"], unless: "uv.lock", step: install("Poetry", "pipx install poetry") },
  // go.mod names the oldest Go that will do, which may be years out of support.
  { files: ["go.mod"], step: () => `- uses: ${SETUP_GO}\n  with:\n    go-version: stable\n    cache: false` },
  { files: ["rust-toolchain.toml", "rust-toolchain"], step: install("Rust", "rustup toolchain install") },
];

export const TOOLCHAIN_STEP_PATHS: readonly string[] = TOOLCHAIN_RULES.flatMap(({ files }) => files);

/** The steps that a project plainly needs before its setup can run, as a YAML list. */
export function toolchainSteps(project: Files): string {
  return TOOLCHAIN_RULES.flatMap(({ files, unless, step }) => {
    const file = files.find((path) => project.has(path));
    return file === undefined || (unless !== undefined && project.has(unless)) ? [] : [step(file)];
  }).join("\n");
}
