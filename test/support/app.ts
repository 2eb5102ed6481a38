/** What `startApp` needs to serve the stand-in's App on a free port. */
export function appSettings(github, more = {}) {
  const { id: appId, privateKey, webhookSecret: secret } = github.app;
  return { appId, privateKey, secret, baseUrl: github.url, host: "127.0.0.1", port: 0, logLevel: "fatal", ...more };
}

/** The sum of the server's metrics whose lines match. */
export async function metric(url: string, pattern: RegExp): Promise<number> {
  const lines = (await (await fetch(new URL("/metrics", url))).text()).split("\n");
  return lines.filter((line) => pattern.test(line)).reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
}
