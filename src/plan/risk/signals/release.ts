import type { DiffLine, Hunk } from "../../../change/change.ts";
import { evidenceWhere } from "../evidence.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { SignalRule } from "../signal-rule.ts";
import { CHANGELOG } from "../vocabulary/changelog.ts";
import { VERSION_FIELDS, type VersionField } from "../vocabulary/version-fields.ts";

/** A version such as `1.3.0-SNAPSHOT` starts the next round of development, and releases nothing. */
const DEVELOPMENT_VERSION = /[.-](?:snapshot|dev\d*)$|["']dev\d*["']/i;

const VERSION_FILE = /(?:^|\/)_{0,2}version_{0,2}\.\w{1,4}$/i;
const VERSION_PART = /^["']?(\d{1,9}|(?:a|b|rc|alpha|beta|dev|final)\d{0,4})["']?,(?:\s|$)/;

const UNRELEASED = /\b(?:unreleased|not yet released|in development|upcoming|tb[ad])\b|\bxx\b|\?\?/i;
const UNRELEASED_HEADING = /^(?:#{1,3} )?(?:\[?v?\d[\w.\]-]{0,30} [-( ]{0,3})?\[?unreleased\b/i;
const VERSION_HEADING = /^(?:[#=]{1,3} )?(?:Version |Release )?\[?v?\d{1,4}\.\d/;
const DATE = /\b20\d\d[-/.]\d\d?[-/.]\d|\d[-/.,] ?20\d\d\b|[a-z]{3} 20\d\d\b/;

export const release: SignalRule = {
  name: "Release",
  points: 10,
  routing: { concept: "release" },
  find: (files) =>
    evidenceWhere("changes the project's version", files, newVersion) ??
    evidenceWhere("gives the unreleased changes a version", files, releasedHeading) ??
    evidenceWhere("announces a new version", files, newestHeading),
  textPatterns: {
    reason: "is described as a release",
    states:
      /^(?:\w+\(release\): (?:publish|v?\d)|(?:\w+(?:\(\w+\))?: )?(?:(?:prepare|cut|publish) (?:for |the )?)?(?:release:?(?: version)?|bump(?:ed)? (?:the )?version(?: to)?|version bump(?: to| for)?) v?\d+\.\d+\S*(?: \(#\d+\))?$|version packages$)/i,
    suggests:
      /^(?:prepare|cut|publish|ship|tag)\b.{0,30}(?:\brelease\b(?! notes)|\bv?\d+\.\d+)|^release\b.{0,20}\d\.\d/i,
  },
};

function newVersion(file: ScannedFile): DiffLine | undefined {
  if (!isKind(file, "source", "config")) return undefined;
  const fields = VERSION_FIELDS.filter(({ path }) => path.test(file.path));
  const bumps = fields.flatMap((versionField) => {
    const first = (side: "added" | "removed"): VersionLine | undefined =>
      file.hunks?.flatMap((hunk) => versionsIn(hunk, side, versionField))[0];
    const before = first("removed");
    const after = before && first("added");
    const isBump = before && after && before.version !== after.version && !DEVELOPMENT_VERSION.test(after.version);
    return isBump ? after.line : [];
  });
  return bumps[0] ?? changedVersionPart(file);
}

/** For a version file that holds a tuple with one part on each line. Removing a part such as "dev" is a release too. */
function changedVersionPart({ path, status, lines }: ScannedFile): DiffLine | undefined {
  if (status !== "modified" || !VERSION_FILE.test(path)) return undefined;
  const parts = lines.filter(({ text }) => VERSION_PART.test(text));
  const version = (side: string): string =>
    parts.flatMap((line) => (line.side === side && VERSION_PART.exec(line.text)?.[1]) || []).join(".");
  if (version("added") === version("removed") || /dev\d*$/.test(version("added"))) return undefined;
  return (parts.find(({ side }) => side === "added") ?? parts[0])?.source;
}

interface VersionLine {
  readonly version: string;
  readonly line: DiffLine;
}

function versionsIn(hunk: Hunk, side: "added" | "removed", { line: pattern, sections }: VersionField): VersionLine[] {
  let section = hunk.section;
  return hunk.lines.flatMap((line) => {
    if (sections?.opens.test(line.text)) section = line.text;
    const version = line.kind === side ? pattern.exec(line.text)?.[1] : undefined;
    return version === undefined || sections?.ofDependency.test(section) ? [] : { version: version.trim(), line };
  });
}

/**
 * The heading that the changelog's "Unreleased" section gets. If a project keeps its version only in a tag, as Go
 * projects do, a release's diff shows nothing else.
 */
function releasedHeading({ path, lines }: ScannedFile): DiffLine | undefined {
  if (!CHANGELOG.test(path)) return undefined;
  const has = (side: string, ...patterns: RegExp[]): boolean =>
    lines.some((line) => line.side === side && patterns.every((pattern) => pattern.test(line.text)));
  const headings = lines.filter(({ side, text }) => side === "added" && VERSION_HEADING.test(text));
  if (has("removed", UNRELEASED_HEADING) && !has("added", UNRELEASED_HEADING)) return headings[0]?.source;
  return has("removed", VERSION_HEADING, UNRELEASED) ? headings.find(({ text }) => DATE.test(text))?.source : undefined;
}

/** A dated version that is added at the top of the changelog. One below a newer version describes an old release. */
function newestHeading({ path, status, hunks }: ScannedFile): DiffLine | undefined {
  if (!CHANGELOG.test(path) || status !== "modified") return undefined;
  const lines = hunks?.[0]?.lines ?? [];
  const headings = lines.filter(({ text }) => VERSION_HEADING.test(text) && !UNRELEASED.test(text));
  const [first] = headings;
  const isNewest =
    first?.kind === "added" &&
    DATE.test(first.text) &&
    lines.some(({ kind }) => kind === "context") &&
    !headings.some(({ kind }) => kind === "removed");
  return isNewest ? first : undefined;
}
