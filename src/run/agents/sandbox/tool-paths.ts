// Where tools keep their files. Paths are relative to a home folder unless said otherwise.

/** Version managers and installed tools. None of these is where its tool keeps a login. */
export const TOOLCHAINS = [
  ...[".nvm", ".volta", ".fnm", ".local/share/fnm", ".nodenv", ".pyenv", ".rbenv", ".rvm", ".goenv", ".rustup"],
  ...[".asdf", ".local/share/mise", ".sdkman/candidates", ".ghcup", ".local/share/uv/python", "sdk"],
  ...[".tool-versions", ".python-version", ".ruby-version", ".config/mise/config.toml"],
];

/** What a `bin` folder's programs need from beside it. The rest of that prefix may be private. */
export const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];

/** A prefix that holds one of these is an installation and nothing else: Go, a JDK, conda, a venv, Homebrew. */
export const INSTALLATION_SIGNS = ["pkg/tool", "lib/modules", "conda-meta", "pyvenv.cfg", "Cellar"];

/** Copied without their credentials, so that a package mirror still applies. */
export const PACKAGE_SETTINGS = [
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml"],
  ...[".cargo/config.toml", ".config/go/env"],
];
export const CREDENTIAL_LINE = /auth|token|password|secret|key|credential|:\/\/[^\s/]*@/i;

/** Download caches, which the run's worktrees share. */
export const CACHES = [".cache", ".npm", ".cargo", "go", ".m2", ".gradle", ".nuget", ".local/share/pnpm/store"];
