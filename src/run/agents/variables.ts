/** Names of environment variables. A trailing `*` matches any ending, as in `LC_*`. Case is ignored. */
export type VariableNames = readonly string[];

export type Variables = Readonly<Record<string, string>>;

/** Reads a list of names that are separated by white space. */
export const variableNames = (text: string): VariableNames => text.trim().split(/\s+/);

/** What every process gets: how to find tools, and how to reach the network and package mirrors. */
export const COMMON_VARIABLES = variableNames(`
  PATH HOME USER LOGNAME SHELL TMPDIR LANG LANGUAGE LC_* TZ CI
  HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
  NPM_CONFIG_REGISTRY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER
  COREPACK_NPM_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_FIND_LINKS PIP_NO_INDEX
  UV_INDEX_URL UV_DEFAULT_INDEX
  GOPROXY GOSUMDB GONOSUMDB GOPRIVATE GOFLAGS GOTOOLCHAIN GOPATH CARGO_HOME
  RUSTUP_TOOLCHAIN PYENV_VERSION RBENV_VERSION NODENV_VERSION
`);

/** Given to every process too. Each names a file or folder, which a sandbox keeps readable. */
export const COMMON_PATH_VARIABLES = variableNames(`
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT
  NPM_CONFIG_CAFILE CARGO_HTTP_CAINFO AWS_CA_BUNDLE NIX_SSL_CERT_FILE
  NVM_DIR VOLTA_HOME FNM_DIR PYENV_ROOT RBENV_ROOT RUSTUP_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR
  GOROOT JAVA_HOME DOTNET_ROOT ANDROID_HOME VIRTUAL_ENV CONDA_PREFIX DEVELOPER_DIR SDKROOT
`);

/** What no process gets, whatever the config says. */
export const FORBIDDEN_VARIABLES = variableNames(`
  GITHUB_TOKEN GH_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN ACTIONS_* INPUT_*
  GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH GITHUB_STATE GITHUB_STEP_SUMMARY
`);

/** Agent CLIs would sign in with these. No runner passes them, and `run.agent_env` cannot. */
export const AGENT_CLI_CREDENTIALS = variableNames(`
  COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_* GOOGLE_GENERATIVE_AI_API_KEY OPENCODE_API_KEY OPENCODE_AUTH_CONTENT
`);

/** A cloud's region and project. They are not credentials, so `run.env` may pass them to setup and verify. */
export const CLOUD_SETTINGS = variableNames(
  "AWS_REGION AWS_DEFAULT_REGION CLOUD_ML_REGION GCLOUD_PROJECT GOOGLE_CLOUD_PROJECT",
);

/** The name of a variable, or of a field in a credential file, whose value must not be shown. */
export const SECRET_NAME = /(token|secret|password|key|key_id|headers|authorization)(_bedrock)?$/i;

export function matchesName(name: string, names: VariableNames): boolean {
  const upper = name.toUpperCase();
  return names.some((pattern) =>
    pattern.endsWith("*") ? upper.startsWith(pattern.slice(0, -1)) : upper === pattern.toUpperCase(),
  );
}

/** An empty variable counts as unset, because that is how a workflow passes a secret that does not exist. */
export function pickVariables(env: NodeJS.ProcessEnv, names: VariableNames): Variables {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && matchesName(name, names) ? [[name, value]] : [])),
  );
}
