import * as z from "zod";
import { list, numeric, text, withShorthand } from "../text/yaml-fields.ts";
import { isAddress, isLoopback, parseHostPattern } from "./hosts.ts";

/** The hosts from which each ecosystem's tools download packages. */
export const PRESETS = {
  npm: ["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org"],
  pypi: ["pypi.org", "files.pythonhosted.org"],
  // The module proxy redirects large modules to Google's storage.
  go: ["proxy.golang.org", "sum.golang.org", "storage.googleapis.com"],
  cargo: ["index.crates.io", "static.crates.io", "static.rust-lang.org"],
  maven: ["repo.maven.apache.org", "repo1.maven.org"],
  gradle: ["services.gradle.org", "downloads.gradle.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
  rubygems: ["rubygems.org", "index.rubygems.org"],
  composer: ["repo.packagist.org", "packagist.org"],
  nuget: ["api.nuget.org", "globalcdn.nuget.org"],
  github: [
    ...["github.com", "api.github.com", "codeload.github.com", "raw.githubusercontent.com"],
    ...["objects.githubusercontent.com", "release-assets.githubusercontent.com"],
  ],
} as const satisfies Record<string, readonly string[]>;

export type Preset = keyof typeof PRESETS;

export const isPreset = (entry: string): entry is Preset => Object.hasOwn(PRESETS, entry);

/** A sandbox has no right to listen on a lower port, and so cannot forward one. */
export const LOWEST_FORWARDED_PORT = 1024;
const PORT_RANGE = `A forwarded port lies between ${LOWEST_FORWARDED_PORT} and 65535. Publish the service on such a port.`;

function entryProblem(entry: string): string | undefined {
  if (isPreset(entry)) return undefined;
  if (/[\s,]/.test(entry)) return "This is one item with several hosts in it. Write `[a, b]`.";
  if (entry === "*") return "To allow every host, write `network: open`.";
  const pattern = parseHostPattern(entry);
  if (!pattern) {
    return "Write a host without `https://` or a path, such as `example.com`, `*.example.com` or `10.0.0.5:8443`.";
  }
  const { host, port } = pattern;
  if (isLoopback(host)) {
    if (port === undefined) return "List a port of this machine in `run.network.ports` instead.";
    return port < LOWEST_FORWARDED_PORT ? PORT_RANGE : undefined;
  }
  if (/^\d+$/.test(entry)) return "This looks like a port. List it in `run.network.ports`.";
  if (/^\*\.[^.]+$/.test(host)) return "This covers a whole top-level domain. Name yours, as in `*.example.com`.";
  if (port !== undefined || host.includes(".") || isAddress(host)) return undefined;
  return `This is no preset. Use ${Object.keys(PRESETS).join(", ")}; or, for a host of that name, add its port.`;
}

const allowed = text
  .overwrite((entry) => entry.toLowerCase())
  .superRefine((entry, context) => {
    const message = entry === "" ? undefined : entryProblem(entry);
    if (message) context.addIssue({ code: "custom", message });
  });

const closedNetwork = z.strictObject({
  allow: list(allowed).default([]).describe("Hosts, `*.` wildcards, addresses and presets such as `npm`."),
  ports: list(numeric(z.int().min(LOWEST_FORWARDED_PORT, PORT_RANGE).max(65_535, PORT_RANGE)))
    .default([])
    .describe("Loopback ports of the machine that stay reachable, such as a database's."),
});

export type ClosedNetworkConfig = z.output<typeof closedNetwork>;

/** `run.network`. An open network is undefined. */
export const networkSchema = withShorthand(
  { kind: "words", words: ["open"] },
  (value) => (typeof value === "string" && value.trim().toLowerCase() === "open" ? undefined : value),
  z
    .unknown()
    .refine(
      (value) => value === undefined || (typeof value === "object" && !Array.isArray(value)),
      "Write `open`, or close the network with `{ allow: [npm, example.com] }`.",
    )
    .pipe(closedNetwork.optional()),
).optional();
