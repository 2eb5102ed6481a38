// How the Action is bundled. A job installs nothing and `init` copies one file, so that file holds every dependency.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { findProvider } from "@pydantic/genai-prices";

// @actions/core imports an HTTP client (undici, 420 kB) for `getIDToken` alone. Declaring that import free of side
// effects lets esbuild drop it for as long as nothing calls that function.
const dropUnusedOidc = {
  name: "drop-unused-oidc",
  setup(build) {
    build.onResolve({ filter: /^\.\/oidc-utils\.js$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      sideEffects: false,
    }));
  },
};

/** An expression that gives the value of this JSON, and is much shorter. */
function compressed(json) {
  const packed = brotliCompressSync(json).toString("base64");
  return `JSON.parse(require("node:zlib").brotliDecompressSync(Buffer.from("${packed}", "base64")))`;
}

// Octokit's table of REST routes is 80 kB of plain data.
const compressRoutes = {
  name: "compress-routes",
  setup(build) {
    build.onLoad({ filter: /plugin-rest-endpoint-methods[\\/].*[\\/]endpoints\.js$/ }, async ({ path }) => {
      const { default: routes } = await import(pathToFileURL(path));
      return { contents: `export default ${compressed(JSON.stringify(routes))};` };
    });
  },
};

// The price library starts with one list of every provider's prices (550 kB). The bundle keeps those that
// src/run/model-proxy/prices.ts looks up, without their descriptions, and compressed.
const keepUsedPrices = {
  name: "keep-used-prices",
  setup(build) {
    build.onLoad({ filter: /genai-prices[\\/]dist[\\/]index\.js$/ }, ({ path }) => {
      const providers = ["anthropic", "openai", "google"].map((providerId) => findProvider({ providerId }));
      const prose = ["name", "description", "price_comments", "pricing_urls", "context_window"];
      const list = JSON.stringify(providers, (key, value) => (prose.includes(key) ? undefined : value));
      const source = readFileSync(path, "utf8");
      const contents = source.replace(/^(const \w+ = )\[\n.*?\n\]/s, (_, start) => start + compressed(list));
      if (contents === source) throw new Error(`${path} no longer starts with its list of providers.`);
      return { contents };
    });
  },
};

export const ACTION_OPTIONS = {
  minify: true,
  // So that a stack trace in a job's log names real functions.
  keepNames: true,
  // CommonJS dependencies need `require`, and write-file-atomic `__filename`.
  banner: {
    js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url),__filename=import.meta.filename;',
  },
  plugins: [dropUnusedOidc, compressRoutes, keepUsedPrices],
};

/** The bundle, starting with Swarmgate's own licence, which must go with every copy. */
export function withLicence(code, root) {
  const licence = readFileSync(join(root, "LICENSE"), "utf8");
  return `/*! Swarmgate\n\n${licence}\nThe notices of the bundled packages are at the end of this file.\n*/\n${code}`;
}

const PACKAGE = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]es?|copying|notice|3rd-party)([.-](?!m?js$).*)?$/i;

/** The bundle, ending in a comment with the notices of each package that has code in it. A shared text appears once. */
export function withNotices(code, metafile, root) {
  const [{ inputs }] = Object.values(metafile.outputs);
  const included = Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0 && PACKAGE.test(path));
  const packagesByText = new Map();
  for (const path of included.sort()) {
    const folder = join(root, PACKAGE.exec(path)[0]);
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    // A package that bundles others' work keeps their notices beside that bundle.
    const texts = [folder, dirname(join(root, path))].flatMap(noticesIn);
    if (texts.length === 0) {
      if (!license) throw new Error(`${name} states no licence, so it cannot go into the Action's bundle.`);
      texts.push(`Licence: ${license}.${author ? ` Author: ${author.name ?? author}.` : ""} It ships no notice.`);
    }
    for (const text of texts) packagesByText.set(text, new Set(packagesByText.get(text)).add(`${name}@${version}`));
  }
  const notices = [...packagesByText].map(([text, packages]) => `--- ${[...packages].join(", ")}\n\n${text}`);
  return `${code}/*! Third-party notices\n\n${notices.join("\n\n").replaceAll("*/", "* /")}\n*/\n`;
}

function noticesIn(folder) {
  return readdirSync(folder)
    .filter((file) => NOTICE_FILE.test(file))
    .sort()
    .map((file) => readFileSync(join(folder, file), "utf8").replace(/\r\n?/g, "\n").trim());
}
