/** What `startApp` needs to serve the stand-in's App on a free port. */
export function appSettings(github, more = {}) {
  const { id: appId, privateKey, webhookSecret: secret } = github.app;
  return { appId, privateKey, secret, baseUrl: github.url, host: "127.0.0.1", port: 0, logLevel: "fatal", ...more };
}

/** The environment in which `swarmgate serve` serves the stand-in's App on this port. */
export function serveEnvironment(github, port: number) {
  const { id, privateKey, webhookSecret } = github.app;
  return {
    APP_ID: String(id),
    PRIVATE_KEY: privateKey,
    WEBHOOK_SECRET: webhookSecret,
    GITHUB_API_URL: github.url,
    HOST: "127.0.0.1",
    PORT: String(port),
  };
}

/** The sum of the server's metrics whose lines match. */
export async function metric(url: string, pattern: RegExp): Promise<number> {
  // A test's git commands can block this process for longer than the server keeps an idle connection. The server would
  // then close a kept connection just as the next request reuses it.
  const response = await fetch(new URL("/metrics", url), { headers: { connection: "close" } });
  const lines = (await response.text()).split("\n");
  return lines.filter((line) => pattern.test(line)).reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}
