import { expect, test } from "vitest";
import { freePort } from "../support/loopback.ts";
import { startTunnelProxy } from "../support/tunnel-proxy.ts";

/** `works` runs the program with these variables, and resolves to whether it reached GitHub. */
export function proxyContract(github, works) {
  test.each([
    ["HTTP_PROXY", (address) => ({ HTTP_PROXY: `http://${address}` }), ""],
    ["a proxy with no scheme, beside an empty variable", (address) => ({ http_proxy: "", HTTP_PROXY: address }), ""],
    ["a proxy with a password", (address) => ({ http_proxy: `http://ada:p%40ss@${address}/` }), "ada:p@ss"],
  ])("GitHub is reached through %s", async (_proxy, variables, login) => {
    const { address, tunnels } = await startTunnelProxy(github.url);
    // Nothing listens here, so only a request through the proxy gets an answer.
    const to = `127.0.0.1:${await freePort()}`;
    expect(await works({ GITHUB_API_URL: `http://${to}`, ...variables(address) })).toBe(true);
    expect(tunnels).toContainEqual({ to, login });
  });

  test("HTTPS_PROXY is asked for a tunnel to an https:// address", async () => {
    const { address, tunnels } = await startTunnelProxy(github.url);
    const to = `127.0.0.1:${await freePort()}`;
    // The stand-in speaks no TLS, so the request itself fails.
    await works({ GITHUB_API_URL: `https://${to}`, HTTPS_PROXY: `http://${address}` });
    expect(tunnels).toContainEqual({ to, login: "" });
  });

  test.each([
    ["a host in NO_PROXY", (address) => ({ HTTP_PROXY: `http://${address}`, NO_PROXY: ".example.com, 127.0.0.1" })],
    ["a SOCKS proxy", (address) => ({ HTTP_PROXY: `socks5://${address}` })],
  ])("with %s, GitHub is reached directly", async (_case, variables) => {
    const { address, tunnels } = await startTunnelProxy(github.url);
    expect(await works(variables(address))).toBe(true);
    expect(tunnels).toEqual([]);
  });
}
