import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

/**
 * A loopback registry of what a lockfile lists, with the tarballs that `npm ci` left in npm's cache. `--offline` would
 * not do: npm would pick newer versions than the cache holds, and it drops that flag to build a git dependency.
 */
export async function startRegistry(lockfile: string, cache: string) {
  const packages = Object.entries(JSON.parse(readFileSync(lockfile, "utf8")).packages);

  function tarball(hash) {
    const path = join(cache, "_cacache/content-v2/sha512", hash.slice(0, 2), hash.slice(2, 4), hash.slice(4));
    return existsSync(path) && readFileSync(path);
  }

  function listing(name) {
    const versions = packages
      .filter(([path, entry]) => path !== "" && (entry.name ?? path.split("node_modules/").at(-1)) === name)
      .map(([, entry]) => {
        const hash = Buffer.from(entry.integrity.replace("sha512-", ""), "base64").toString("hex");
        const dist = { integrity: entry.integrity, tarball: `${url}/cached-by-npm-ci/${hash}.tgz` };
        return [entry.version, { ...entry, name, dist }];
      });
    return versions.length > 0 && JSON.stringify({ name, "dist-tags": {}, versions: Object.fromEntries(versions) });
  }

  const server = createServer((request, response) => {
    const [, hash] = /^\/cached-by-npm-ci\/(\w+)\.tgz$/.exec(request.url) ?? [];
    const body = hash ? tarball(hash) : listing(decodeURIComponent(request.url.slice(1)));
    response.writeHead(body ? 200 : 404).end(body || "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, close: () => server.close() };
}
