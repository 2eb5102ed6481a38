import { evidenceFrom } from "../evidence.ts";
import { type Indicator, matchIndicators, matchIndirectIndicators } from "../indicators.ts";
import type { Line } from "../lines.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Evidence, SignalRule } from "../signal-rule.ts";
import { RELEASE_NOTES } from "../vocabulary/changelog.ts";

const DEPRECATION =
  /@[Dd]eprecated\b|#\[deprecated|\[Obsolete|^\/\/ Deprecated:|DeprecationWarning\b|\bRemovedIn\w+Warning|\b(?:log|emit|warn)_?[dD]eprecat|\bdeprecate\(|\btrigger_deprecation\(|E_USER_DEPRECATED|\b(?:[Ii]s|[Aa]re|been|[Nn]ow) deprecated\b/;

const INDICATORS: readonly Indicator[] = [
  {
    reason: "changes an API contract",
    kinds: ["source", "config"],
    path: /\.(?:proto|thrift|graphqls|wsdl|smithy)$|(?:^|\/)(?:(?:openapi|swagger|asyncapi)[\w.-]{0,40}\.(?:json|ya?ml)|schema\.graphql)$/i,
  },
  {
    reason: "changes HTTP routes",
    line: /^(?:app|router|api|server|fastify|r|e|g|mux)\.(?:get|post|put|patch|delete|GET|POST|PUT|PATCH|DELETE|Get|Post|HandleFunc|Map(?:Get|Post|Put|Delete))\(["'`](?:[A-Z]+ )?\/|^@\w+\.(?:route|get|post|put|patch|delete)\(["']\/|^@(?:Get|Post|Put|Patch|Delete|Request)(?:Mapping\b|\()|^\[Http(?:Get|Post|Put|Patch|Delete)\b|^#\[(?:get|post|put|patch|delete|Route)\(|^Route::(?:get|post|put|patch|delete|resource)\(|^\.route\("\//,
  },
  { reason: "changes HTTP routes", path: /(?:^|\/)config\/routes\.rb$/ },
  { reason: "changes HTTP routes", path: /(?:^|\/)urls\.py$/, line: /\b(?:re_)?path\(/ },
  {
    reason: "changes the runtime versions that are supported",
    kinds: ["config"],
    path: /(?:^|\/)(?:(?:package|composer)\.json|pyproject\.toml|setup\.(?:py|cfg))$|\.gemspec$/,
    side: "removed",
    line: /^"(?:node|php)": ?"[>^~]|^(?:requires-python|python_requires)\b|required_ruby_version/,
  },
  {
    reason: "changes the package's entry points",
    kinds: ["config"],
    path: /(?:^|\/)package\.json$/,
    side: "removed",
    line: /^"(?:main|exports|bin|\.|\.\/[^"]*)":/,
  },
  {
    reason: "changes published type declarations",
    path: /^(?:types\/[^/]+|index|[\w-]+)\.d\.[cm]?ts$/,
    side: "removed",
    line: /\w/,
  },
  { reason: "changes a public header", path: /(?:^|\/)include\/.{1,200}\.h(?:pp)?$/, side: "removed", line: /\w\(/ },
  {
    reason: "changes what the package exports",
    path: /^(?:(?:packages|crates)\/[^/]+\/)?(?:(?:src|lib)\/)?(?:index\.[cm]?[jt]s|lib\.rs|[^/]+\/__init__\.py)$/,
    line: /^(?:export |module\.exports|pub (?:use|mod|fn) |__all__)/,
  },
  {
    reason: "changes a default",
    side: "removed",
    line: /^default: (?:true|false|\d|["'])|^(?:const |static |final |pub )*DEFAULT_\w+.{0,30} = /,
    minShare: 0.05,
  },
  { reason: "deprecates an API", side: "added", netIncrease: true, lineTypes: ["code", "comment"], line: DEPRECATION },
  {
    reason: "removes something deprecated",
    side: "removed",
    netIncrease: true,
    lineTypes: ["code", "comment"],
    line: DEPRECATION,
  },
];

const NEW_NOTE = { kinds: ["docs"], side: "added", lineTypes: ["code", "comment"] } as const;

const BREAKING_CHANGE_NOTES: readonly Indicator[] = [
  {
    ...NEW_NOTE,
    reason: "comes with a breaking change in the changelog",
    path: RELEASE_NOTES,
    netIncrease: true,
    line: /\bBREAKING\b|\b[Bb]reaking(?: [Cc]hange|[:*])|^["'][\w@/-]+["']: major$|\b[Bb]ackwards?.incompatible|\b(?:[Dd]rop|[Rr]emove)\w* support\b/,
  },
  {
    ...NEW_NOTE,
    reason: "comes with a note on how to upgrade",
    path: /(?:^|\/)(?:[\w-]{0,20}(?:upgrad(?:e|ing)|migration[_-](?:guide|v?\d)|migrating|deprecations|breaking)[\w.-]{0,30}|guides?\/migration)\.(?:mdx?|rst|adoc|txt)$/i,
    line: /\w/,
  },
];

export const publicApi: SignalRule = {
  name: "Public API",
  points: 10,
  routing: { concept: "api" },
  find: (files) =>
    matchIndicators(files, INDICATORS) ??
    matchIndirectIndicators(files, BREAKING_CHANGE_NOTES) ??
    findChangedExports(files),
  textPatterns: {
    reason: "is described as a breaking or public API change",
    states:
      /^\w+(?:\([^)]*\))?!:|^\[?breaking\b|(?<!non.|no |not a |without (?:a )?)\bbreaking change\b|\b(?:drop|remove) support for\b/i,
    suggests:
      /\b(?:public|rest|graphql) api\b|\b(?:add|new|remove|rename|change)\b.{0,40}\bendpoints?\b|\bdeprecate\b/i,
    footer: /^BREAKING[ -]CHANGE: (?!(?:[nN]one|[nN]o|[nN]\/[aA])\.?$)/,
  },
};

/** For each language: its file names, and a line that declares an export. The first group is the exported name. */
const EXPORT_PATTERNS: readonly (readonly [RegExp, RegExp])[] = [
  [/\.[cm]?[jt]s$/, /^export (?:default )?(?:abstract )?(?:async )?(?:function|class|const|enum|interface|type) (\w+)/],
  [/\.[cm]?ts$/, /^(?:readonly )?(\w+)\?: [^,]*$/],
  [/\.go$/, /^(?:func (?:\([^)]*\) )?|type )([A-Z]\w*)/],
  [/\.rs$/, /^pub (?:async |const |unsafe )?(?:fn|struct|enum|trait|type|mod) (\w+)/],
  [/\.(?:java|cs|kt|swift|php)$/, /^public (?:[\w<>[\]?,.@]+ ){1,8}(\w+)(?= ?\()/],
  [/\.py$/, /^(?:(?:async )?def|class) ([A-Za-z]\w*)/],
];
/** Code that is exported only to the rest of its own application. */
const INTERNAL_CODE =
  /(?:^|\/)(?:internal|private|apps?|web|ui|frontend|components|cmd|scripts?)\/|^(?:client|server)\/|\/_[a-z]\w*\.py$/i;

interface Declaration {
  readonly name: string;
  /** The parameter list. Undefined unless the declaration's first line shows all of it. */
  readonly parameters: string | undefined;
}

/** Finds exports that were removed or got other parameters. A name that is added elsewhere was only moved. */
function findChangedExports(files: readonly ScannedFile[]): Evidence | undefined {
  const source = files.filter((file) => isKind(file, "source"));
  const exposed = source
    .filter(({ path }) => !INTERNAL_CODE.test(path))
    .map((file) => ({ file, old: exportsOnSide(file, "removed") }));
  const added = source.flatMap((file) => exportsOnSide(file, "added"));
  const names = new Set(added.map(({ name }) => name));
  const signatures = new Set(added.map(({ name, parameters }) => `${name}(${parameters}`));
  const filesThatRemove = (test: (old: Declaration) => boolean): ScannedFile[] =>
    exposed.filter(({ old }) => old.some(test)).map(({ file }) => file);
  const keepsParameters = ({ name, parameters }: Declaration): boolean =>
    parameters === undefined || [parameters, undefined].some((it) => signatures.has(`${name}(${it}`));
  return (
    evidenceFrom(
      "removes or renames an exported name",
      filesThatRemove(({ name }) => !names.has(name)),
    ) ??
    evidenceFrom(
      "changes the parameters of an exported function",
      filesThatRemove((old) => !keepsParameters(old)),
    )
  );
}

function exportsOnSide({ path, lines }: ScannedFile, side: Line["side"]): Declaration[] {
  const patterns = EXPORT_PATTERNS.filter(([language]) => language.test(path)).map(([, pattern]) => pattern);
  const found: Declaration[] = [];
  for (const line of lines) {
    if (line.side !== side || line.type !== "code") continue;
    for (const pattern of patterns) {
      const [start = "", name] = pattern.exec(line.text) ?? [];
      if (name) found.push({ name, parameters: parametersOf(line.text.slice(start.length), path) });
    }
  }
  return found;
}

function parametersOf(afterName: string, path: string): string | undefined {
  const list = /^(?:<[^(]*>)? ?\(([^)]*)\)/.exec(afterName)?.[1];
  // Python's annotations do not change how a function is called.
  return (path.endsWith(".py") ? list?.replace(/:[^,=]*/g, "") : list)?.replace(/\s/g, "");
}
