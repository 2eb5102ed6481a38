import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import picomatch from "picomatch";
import { allowEntry, authority, isLoopback, urlEndpoint } from "../../config/hosts.ts";
import { isPreset, networkSchema, PRESETS, type Preset } from "../../config/network.ts";
import type { Repository } from "../../git/repository.ts";

interface Source {
  /** Globs, from the root or from a folder up to two levels below it. */
  readonly files: readonly string[];
  readonly presets?: readonly Preset[];
  /** Finds the passages whose URLs are downloaded. Others, such as a home page's, must not be allowed. */
  readonly downloads?: RegExp;
  /** What else is downloaded if the text matches. */
  readonly implies?: readonly (readonly [RegExp, ...string[]])[];
}

const dependsOn = (names: string): RegExp => new RegExp(`(^|["'/ ])(${names})(@|": ?[{"]|/\\d)`, "m");

/** Packages whose install scripts fetch a binary from outside the registry. */
const NODE_DOWNLOADS: Source["implies"] = [
  [dependsOn("electron|prebuild-install|node-pre-gyp|node-sass|ffmpeg-static"), "github"],
  [dependsOn("cypress"), "download.cypress.io", "cdn.cypress.io"],
  [dependsOn("puppeteer"), "storage.googleapis.com"],
  [dependsOn("prisma"), "binaries.prisma.sh"],
];
const LOCKED_DOWNLOADS: Source["implies"] = [...NODE_DOWNLOADS, [/["@ ]github:[\w-]+\//, "github"]];

const SOURCES: readonly Source[] = [
  {
    files: ["package.json"],
    presets: ["npm"],
    downloads: /"(?!url"|repository")[^"\s]+": ?"(git\+[^"]+|https?:[^"]+\.(tgz|tar\.gz))"/g,
    implies: [...NODE_DOWNLOADS, [/[dD]ependencies": ?\{[^}]*: ?"(github:)?[\w-]+\/[\w.-]+(#[^"]*)?"/, "github"]],
  },
  {
    files: ["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml"],
    downloads: /\b(resolved|resolution|tarball)"?:? .*/g,
    implies: LOCKED_DOWNLOADS,
  },
  { files: ["bun.lock"], downloads: /https?:\S+/g, implies: LOCKED_DOWNLOADS },
  { files: [".npmrc", ".yarnrc", ".yarnrc.yml"], downloads: /^[\t "]*[\w@:.-]*(registry|mirror).*/gim },
  { files: ["requirements*.txt"], presets: ["pypi"], downloads: /^[^#\n]*/gm },
  { files: ["setup.py", "Pipfile"], presets: ["pypi"], downloads: /git\+\S+/g },
  {
    files: ["pyproject.toml", "uv.lock", "poetry.lock"],
    presets: ["pypi"],
    downloads: /(\b(url|git|registry) ?= ?| @ )\S+/g,
  },
  // uv fetches the Python that a project asks for from GitHub.
  { files: ["uv.lock"], presets: ["github"] },
  { files: ["go.mod"], presets: ["go"] },
  { files: ["Cargo.toml"], presets: ["cargo"], downloads: /\bgit ?= ?\S+/g },
  { files: ["Cargo.lock", ".cargo/config.toml"], downloads: /"(git|sparse)\+\S+/g },
  {
    files: ["Gemfile", "Gemfile.lock"],
    presets: ["rubygems"],
    downloads: /^[\t ]*(source|remote:).*|\bgit: .*/gm,
    implies: [[/^[^#\n]*\bgithub: /m, "github"]],
  },
  // Packagist keeps only the list. The archives come from where each package lives.
  {
    files: ["composer.json", "composer.lock"],
    presets: ["composer", "github"],
    downloads: /"type": ?"(zip|composer|vcs)",\s*"url": ?\S+/g,
  },
  { files: ["pom.xml"], presets: ["maven"], downloads: /<(repositories|pluginRepositories)>[\s\S]*?<\/\1>/g },
  {
    files: ["{build,settings}.gradle{,.kts}", "gradlew"],
    presets: ["maven", "gradle"],
    downloads: /\bmaven ?[({][^}]{0,300}?:\/\/\S+/g,
    implies: [[/\bgoogle\(\)/, "dl.google.com"]],
  },
  // Gradle's own downloads redirect to GitHub.
  {
    files: ["gradle/wrapper/gradle-wrapper.properties", ".mvn/wrapper/maven-wrapper.properties"],
    downloads: /^\w+Url=.*/gm,
    implies: [[/services\.gradle\.org/, "github"]],
  },
  { files: ["*.{sln,slnx,csproj,fsproj}"], presets: ["nuget"] },
];

const MAX_FILES = 200;
const MAX_FILE_BYTES = 50_000_000;

const matchers = SOURCES.map((source) => ({
  ...source,
  isMatch: picomatch(
    source.files.flatMap((glob) => [glob, `*/${glob}`, `*/*/${glob}`]),
    { ignore: ["{,*/}{test,tests,testdata,examples,fixtures,vendor,node_modules}/**"] },
  ),
}));

/** The entries of `run.network.allow` that a checkout's manifests and lockfiles call for. */
export async function readAllowedHosts({ root }: Repository, listing: readonly string[]): Promise<string[]> {
  const paths = listing.filter((path) => matchers.some(({ isMatch }) => isMatch(path)));
  const files = new Map<string, string>();
  for (const path of paths.slice(0, MAX_FILES)) {
    // Git also lists a file that has been deleted.
    const entry = await lstat(join(root, path)).catch(() => undefined);
    if (!entry?.isFile()) continue;
    files.set(path, entry.size > MAX_FILE_BYTES ? "" : await readFile(join(root, path), "utf8").catch(() => ""));
  }
  return allowedHosts(files);
}

export function allowedHosts(files: ReadonlyMap<string, string>): string[] {
  const found = [...files].flatMap(([path, text]) =>
    matchers
      .filter(({ isMatch }) => isMatch(path))
      .flatMap(({ presets = [], downloads, implies = [] }) => [
        ...presets,
        ...implies.flatMap(([sign, ...entries]) => (sign.test(text) ? entries : [])),
        ...((downloads && text.match(downloads)) ?? []).flatMap(hostsIn),
      ]),
  );
  // A download from GitHub is redirected to its other hosts.
  const entries = [...new Set(found.map((entry) => (entry === "github.com" ? "github" : entry)))];
  const presets = entries.filter(isPreset).sort();
  const covered = presets.flatMap((preset): readonly string[] => PRESETS[preset]);
  const hosts = entries.filter((entry) => !isPreset(entry) && !covered.includes(entry));
  return [...presets, ...hosts.filter((entry) => networkSchema.safeParse({ allow: [entry] }).success).sort()];
}

function hostsIn(passage: string): string[] {
  // npm writes `ssh://` for a dependency on GitHub or GitLab, and then fetches it over HTTPS.
  const urls = passage.replace(/\\(?=[:/])/g, "").match(/\b(https?|ssh):\/\/[^\s"'<>/,)]+/g) ?? [];
  return urls
    .flatMap((url) => urlEndpoint(url.replace(/^ssh/, "https")) ?? [])
    .map((endpoint) =>
      endpoint.host.includes(".") && !isLoopback(endpoint.host) ? allowEntry(endpoint) : authority(endpoint),
    );
}
