import { matchesName, type Variables, variableNames } from "../agents/variables.ts";

/** An outer proxy is out of a sandbox's reach, and its URL may hold a password. */
const REPLACED = variableNames("HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY");
/** A test's own servers, and the forwarded ports. */
const DIRECT = "localhost,127.0.0.1,::1,0.0.0.0";

/** An environment in which tools use the proxy on this loopback port. */
export function withProxyVariables(env: Variables, port: number): Variables {
  const url = `http://127.0.0.1:${port}`;
  const jvm = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !matchesName(name, REPLACED))),
    ...{ HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: DIRECT, http_proxy: url, https_proxy: url, no_proxy: DIRECT },
    // These tools ignore the variables above.
    NODE_USE_ENV_PROXY: "1",
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    MAVEN_OPTS: [env.MAVEN_OPTS ?? [], jvm, "-Daether.connector.http.useSystemProperties=true"].flat().join(" "),
    GRADLE_OPTS: [env.GRADLE_OPTS ?? [], jvm].flat().join(" "),
  };
}
