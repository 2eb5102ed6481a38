// Where tools keep their files. Paths are relative to a home folder unless said otherwise.

/** Version managers and installed tools. None of these paths holds credentials. */
export const TOOLCHAINS = [
  ...[".nvm", ".volta", ".fnm", ".local/share/fnm", ".nodenv", ".pyenv", ".rbenv", ".rvm", ".goenv", ".rustup"],
  ...[".asdf", ".local/share/mise", ".sdkman/candidates", ".ghcup", ".local/share/uv/python", "sdk"],
  ...[".tool-versions", ".python-version", ".ruby-version", ".config/mise/config.toml"],
];

/** What the programs in a `bin` folder need from its parent folder. The rest of that parent may be private. */
export const SIBLINGS_OF_BIN = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/**
 * A folder with one of these holds only an installation, so all of it may be read: Go, a JDK, conda, a venv, Homebrew.
 */
export const INSTALLATION_MARKERS = ["pkg/tool", "lib/modules", "conda-meta", "pyvenv.cfg", "Cellar"];

/** Copied without their credentials, so that a package mirror still applies. */
export const PACKAGE_SETTINGS = [
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml"],
  ...[".cargo/config.toml", ".config/go/env"],
];
export const CREDENTIAL_LINE = /auth|token|password|secret|key|credential|:\/\/[^\s/]*@/i;
/** A tool's own setting for an outer proxy. It would win over the variables, and a closed sandbox cannot reach it. */
export const PROXY_LINE = /^\s*"?(https?[-_]?)?proxy"?[\s=:]/i;

/** Download caches, which the run's worktrees share. */
export const CACHES = [".cache", ".npm", ".cargo", "go", ".m2", ".gradle", ".nuget", ".local/share/pnpm/store"];
