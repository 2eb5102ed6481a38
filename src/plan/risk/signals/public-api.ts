import { findChangedExports } from "../breaking/exports.ts";
import { findMajorVersion } from "../breaking/major-versions.ts";
import { findChangedDefault, findDroppedOption } from "../breaking/options.ts";
import { type Indicator, matchIndicators, matchIndirectIndicators } from "../indicators.ts";
import type { SignalRule } from "../signal-rule.ts";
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
    findChangedExports(files) ??
    findDroppedOption(files) ??
    findChangedDefault(files) ??
    findMajorVersion(files),
  textPatterns: {
    reason: "is described as a breaking or public API change",
    states:
      /^\w+(?:\([^)]*\))?!:|^\[?breaking\b|(?<!non.|no |not a |without (?:a )?)\bbreaking change\b|\b(?:drop|remove) support for\b/i,
    suggests:
      /\b(?:public|rest|graphql) api\b|\b(?:add|new|remove|rename|change)\b.{0,40}\bendpoints?\b|\bdeprecate\b/i,
    footer: /^BREAKING[ -]CHANGE: (?!(?:[nN]one|[nN]o|[nN]\/[aA])\.?$)/,
  },
};
