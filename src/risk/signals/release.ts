import type { Hunk } from "../../change/change.ts";
import { findingOf } from "../clues.ts";
import { type Evidence, isKind } from "../evidence.ts";
import type { SignalRule } from "../signal-rule.ts";
import { CHANGELOG } from "../vocabulary/changelog.ts";

interface VersionField {
  readonly path: RegExp;
  /** The line, with its indentation, up to and including the version, which is its first group. */
  readonly line: RegExp;
  /** Lines that open a section, and the sections in which a version is a dependency's. */
  readonly sections?: { readonly opens: RegExp; readonly foreign: RegExp };
}

const VERSION = /["'(]?v?(\d{1,9}(?:\.\d[\w.+-]{0,60}|, ?\d[^)]{0,60}))/.source;
const field = (start: RegExp): RegExp => new RegExp(start.source + VERSION, start.flags);

/** Where a project states its own version. */
const VERSION_FIELDS: readonly VersionField[] = [
  { path: /(?:^|\/)(?:package|composer|lerna|deno|jsr|manifest)\.json$/, line: field(/^(?:\t| {0,4})"version": ?/) },
  {
    path: /(?:^|\/)(?:Cargo|pyproject)\.toml$/,
    line: field(/^version ?= ?/),
    sections: { opens: /^\[/, foreign: /dependencies/ },
  },
  {
    path: /(?:^|\/)pom\.xml$/,
    line: field(/^(?:\t| {0,4})<version>/),
    sections: { opens: /<\/?(?:parent|dependency|plugin)>/, foreign: /<(?:parent|dependency|plugin)>/ },
  },
  { path: /\.(?:\w{2}proj|props)$/, line: field(/^\s{0,4}<(?:Version|VersionPrefix)>/) },
  { path: /(?:^|\/)(?:Chart|pubspec)\.yaml$|\.cabal$/, line: field(/^version: {0,20}/) },
  { path: /\.(?:gradle(?:\.kts)?|sbt)$|gradle\.properties$/, line: field(/^(?:version|\s{0,12}versionName) ?:?=? ?/) },
  {
    path: /(?:^|\/)(?:setup\.(?:py|cfg)|mix\.exs)$|\.(?:gem|pod)spec$/,
    line: field(/^\s{0,8}(?:\w{1,9}\.|@)?version {0,20}[=:]? ?/),
  },
  { path: /(?:^|\/)CMakeLists\.txt$/, line: field(/^project\(\w{1,60} VERSION /) },
  { path: /(?:^|\/)\.release-please-manifest\.json$/, line: field(/^\s{0,4}"[^"]{1,200}": ?/) },
  { path: /\.pbxproj$/, line: field(/MARKETING_VERSION = /) },
  { path: /(?:^|\/)version(?:\.txt)?$/i, line: field(/^/) },
  {
    path: /\.(?:py|rb|go|rs|php|java|kt|cs|swift|[cm]?[jt]s)$/,
    line: field(
      /^\s{0,4}(?:(?:export|pub|public|static|final|const|var|let|String) ){0,4}(?:__version__|VERSION|Version|RELEASE)(?:: &?\w{1,9})? ?= ?/,
    ),
  },
  { path: /(?:^|\/)_?version\.\w{1,4}$/i, line: field(/^[\w\s#]{0,60}version(?: ?= ?| )/i) },
];

/** A version like this opens the next round of work, and ships nothing. */
const NEXT_CYCLE = /[.-](?:snapshot|dev\d*)$/i;

const UNRELEASED = /^(?:#{1,3} )?(?:\[?v?\d[\w.\]-]{0,30} [-( ]{0,3})?\[?unreleased\b/i;
const VERSION_HEADING = /^(?:#{1,3} )?(?:Version |Release )?\[?v?\d{1,4}\.\d/;

export const release: SignalRule = {
  recipe: "full",
  points: 10,
  find: (files) =>
    findingOf("changes the project's version", files.filter(bumpsVersion)) ??
    findingOf("gives the unreleased changes a version", files.filter(closesChangelog)),
  wording: {
    reason: "is described as a release",
    states:
      /^(?:\w+\(release\): (?:publish|v?\d)|(?:\w+(?:\(\w+\))?: )?(?:(?:prepare|cut|publish) (?:for |the )?)?(?:release:?(?: version)?|bump(?:ed)? (?:the )?version(?: to)?|version bump(?: to| for)?) v?\d+\.\d+\S*(?: \(#\d+\))?$|version packages$)/i,
    suggests:
      /^(?:prepare|cut|publish|ship|tag)\b.{0,30}(?:\brelease\b(?! notes)|\bv?\d+\.\d+)|^release\b.{0,20}\d\.\d/i,
  },
};

function bumpsVersion(file: Evidence): boolean {
  if (!isKind(file, "source", "config")) return false;
  return VERSION_FIELDS.filter(({ path }) => path.test(file.path)).some((versionField) => {
    const [before, after] = (["removed", "added"] as const).map((side) =>
      (file.hunks ?? []).flatMap((hunk) => versionsIn(hunk, side, versionField)),
    );
    return (
      before?.[0] !== undefined && after?.[0] !== undefined && before[0] !== after[0] && !NEXT_CYCLE.test(after[0])
    );
  });
}

function versionsIn(hunk: Hunk, side: "added" | "removed", { line, sections }: VersionField): string[] {
  let section = hunk.section;
  return hunk.lines.flatMap(({ kind, text }) => {
    if (sections?.opens.test(text)) section = text;
    const version = kind === side ? line.exec(text)?.[1] : undefined;
    return version === undefined || sections?.foreign.test(section) ? [] : version.trim();
  });
}

/** Where the version lives only in a tag, as in Go, this is all that a release's diff shows. */
function closesChangelog({ path, lines }: Evidence): boolean {
  if (!CHANGELOG.test(path)) return false;
  const has = (side: string, pattern: RegExp): boolean =>
    lines.some((line) => line.side === side && pattern.test(line.text));
  return has("removed", UNRELEASED) && !has("added", UNRELEASED) && has("added", VERSION_HEADING);
}
