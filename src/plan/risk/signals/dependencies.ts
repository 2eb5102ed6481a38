import { type Indicator, matchIndicators } from "../indicators.ts";
import type { SignalRule } from "../signal-rule.ts";

const MANIFEST_JSON = /(?:^|\/)(?:package|composer)\.json$/;

/** Each kind of manifest, and what a dependency looks like in it. */
const MANIFESTS: readonly Pick<Indicator, "path" | "line" | "notLine">[] = [
  {
    path: MANIFEST_JSON,
    line: /^"[^"]+": ?"(?:[~^<>=*]|v?\d|latest|(?:npm|git|github|file|workspace|https?)[:+])/,
    notLine: /^"(?:version|node|npm|url|homepage)"/,
  },
  {
    path: /(?:^|\/)(?:(?:Cargo|pyproject|libs\.versions)\.toml|Pipfile|setup\.(?:py|cfg))$/,
    line: /^[\w.-]+ ?= ?(?:\{|"[~^<>=*\d])|^["']?[\w.[\]-]+ ?[<>=~!]=/,
    notLine: /^(?:version|edition|rust-version|resolver)\b/,
  },
  {
    path: /(?:requirements|constraints)[\w/.-]{0,40}\.(?:txt|in)$|(?:^|\/)(?:go\.mod|Podfile|\.gitmodules)$/,
    line: /\w/,
  },
  { path: /(?:^|\/)Gemfile$|\.gemspec$/, line: /^gem |_dependency\b/ },
  { path: /\.gradle(?:\.kts)?$|\.sbt$/, line: /["'][\w.-]+:[\w.-]+[:"']|" %%? "/ },
  { path: /(?:^|\/)pom\.xml$/, line: /<artifactId>|[vV]ersion>/ },
  { path: /\.(?:\w{2}proj|props)$/, line: /<Package(?:Reference|Version) / },
  { path: /(?:^|\/)(?:Package\.swift|pubspec\.yaml|mix\.exs)$/, line: /\.package\(|^\w+: \^|^\{:\w+, / },
];

const INDICATORS: readonly Indicator[] = [
  {
    reason: "changes a script that runs on install",
    isNotable: true,
    kinds: ["config"],
    path: MANIFEST_JSON,
    side: "added",
    line: /^"(?:pre|post)?install":/,
  },
  ...MANIFESTS.map(
    (manifest): Indicator => ({ reason: "changes dependencies", kinds: ["config", "source"], ...manifest }),
  ),
  { reason: "moves a submodule", line: /^Subproject commit [0-9a-f]/ },
  { reason: "changes locked versions", kinds: ["lockfile"] },
  { reason: "changes vendored code", kinds: ["vendored"] },
];

export const dependencies: SignalRule = {
  name: "Dependencies",
  points: 6,
  routing: { concept: "dependencies" },
  find: (files) => matchIndicators(files, INDICATORS),
};
