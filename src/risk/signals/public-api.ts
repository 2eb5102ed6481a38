import { type Clue, findClues, findingOf, findWitnessed } from "../clues.ts";
import { type Evidence, isKind } from "../evidence.ts";
import type { Finding, SignalRule } from "../signal-rule.ts";
import { CHANGELOG } from "../vocabulary/changelog.ts";

const DEPRECATION =
  /@[Dd]eprecated\b|#\[deprecated|\[Obsolete|^\/\/ Deprecated:|DeprecationWarning\b|\bRemovedIn\w+Warning|\b(?:log|emit|warn)_?[dD]eprecat|\bdeprecate\(/;

const CLUES: readonly Clue[] = [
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
  { reason: "deprecates an API", side: "added", net: true, roles: ["code", "comment"], line: DEPRECATION },
  { reason: "removes something deprecated", side: "removed", net: true, roles: ["code", "comment"], line: DEPRECATION },
];

const ANNOUNCEMENT: Clue = {
  reason: "comes with a breaking change in the changelog",
  kinds: ["docs"],
  path: CHANGELOG,
  side: "added",
  net: true,
  roles: ["code", "comment"],
  line: /\bBREAKING\b|\b[Bb]reaking(?: [Cc]hange|[:*])|^["'][\w@/-]+["']: major$/,
};

/** A declaration that other packages can call; the first group is its name. */
const DECLARATIONS: readonly (readonly [RegExp, RegExp])[] = [
  [/\.[cm]?[jt]s$/, /^export (?:default )?(?:async )?(?:function|class|const|enum) (\w+)/],
  [/\.go$/, /^(?:func (?:\([^)]*\) )?|type )([A-Z]\w*)/],
  [/\.rs$/, /^pub (?:async )?(?:fn|struct|enum|trait) (\w+)/],
  [/\.(?:java|cs|kt|swift|php)$/, /^public (?:[\w<>[\]?,.@]+ ){1,8}(\w+) ?\(/],
];
/** Code that is exported only to the rest of its own application. */
const PRIVATE = /(?:^|\/)(?:internal|private|apps?|web|frontend|client|server|components|cmd|scripts?)\//i;

export const publicApi: SignalRule = {
  recipe: "team",
  points: 10,
  find: (files) => findClues(files, CLUES) ?? findWitnessed(files, [ANNOUNCEMENT]) ?? findRemovals(files),
  wording: {
    reason: "is described as a breaking or public API change",
    states:
      /^\w+(?:\([^)]*\))?!:|^\[?breaking\b|(?<!non.|no |not a |without (?:a )?)\bbreaking change\b|\b(?:drop|remove) support for\b/i,
    suggests:
      /\b(?:public|rest|graphql) api\b|\b(?:add|new|remove|rename|change)\b.{0,40}\bendpoints?\b|\bdeprecate\b/i,
    footer: /^BREAKING[ -]CHANGE: (?!(?:[nN]one|[nN]o|[nN]\/[aA])\.?$)/,
  },
};

/** A name that turns up again anywhere in the change was moved or edited, not removed. */
function findRemovals(files: readonly Evidence[]): Finding | undefined {
  const source = files.filter((file) => isKind(file, "source"));
  const kept = new Set(source.flatMap((file) => declared(file, "added")));
  const removing = source.filter(
    (file) => !PRIVATE.test(file.path) && declared(file, "removed").some((name) => !kept.has(name)),
  );
  return findingOf("removes or renames an exported name", removing);
}

function declared({ path, lines }: Evidence, side: "added" | "removed"): string[] {
  const pattern = DECLARATIONS.find(([language]) => language.test(path))?.[1];
  return lines.flatMap((line) => (line.side === side ? (pattern?.exec(line.text)?.[1] ?? []) : []));
}
