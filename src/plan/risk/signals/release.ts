import type { Hunk } from "../../../change/change.ts";
import { evidenceFrom } from "../evidence.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { SignalRule } from "../signal-rule.ts";
import { CHANGELOG } from "../vocabulary/changelog.ts";
import { VERSION_FIELDS, type VersionField } from "../vocabulary/version-fields.ts";

/** A version such as `1.3.0-SNAPSHOT` starts the next round of development, and releases nothing. */
const DEVELOPMENT_VERSION = /[.-](?:snapshot|dev\d*)$/i;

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
    evidenceFrom("changes the project's version", files.filter(bumpsVersion)) ??
    evidenceFrom("gives the unreleased changes a version", files.filter(releasesUnreleasedSection)) ??
    evidenceFrom("announces a new version", files.filter(addsNewestVersion)),
  textPatterns: {
    reason: "is described as a release",
    states:
      /^(?:\w+\(release\): (?:publish|v?\d)|(?:\w+(?:\(\w+\))?: )?(?:(?:prepare|cut|publish) (?:for |the )?)?(?:release:?(?: version)?|bump(?:ed)? (?:the )?version(?: to)?|version bump(?: to| for)?) v?\d+\.\d+\S*(?: \(#\d+\))?$|version packages$)/i,
    suggests:
      /^(?:prepare|cut|publish|ship|tag)\b.{0,30}(?:\brelease\b(?! notes)|\bv?\d+\.\d+)|^release\b.{0,20}\d\.\d/i,
  },
};

function bumpsVersion(file: ScannedFile): boolean {
  if (!isKind(file, "source", "config")) return false;
  if (changesVersionPart(file)) return true;
  const fields = VERSION_FIELDS.filter(({ path }) => path.test(file.path));
  return fields.some((versionField) => {
    const [before, after] = (["removed", "added"] as const).map((side) =>
      (file.hunks ?? []).flatMap((hunk) => versionsIn(hunk, side, versionField)),
    );
    return (
      before?.[0] !== undefined &&
      after?.[0] !== undefined &&
      before[0] !== after[0] &&
      !DEVELOPMENT_VERSION.test(after[0])
    );
  });
}

/** For a version file that holds a tuple with one part on each line. Removing a part such as "dev" is a release too. */
function changesVersionPart({ path, status, lines }: ScannedFile): boolean {
  if (status !== "modified" || !VERSION_FILE.test(path)) return false;
  const parts = (side: string): string =>
    lines.flatMap((line) => (line.side === side && VERSION_PART.exec(line.text)?.[1]) || []).join(".");
  return parts("added") !== parts("removed") && !/dev\d*$/.test(parts("added"));
}

function versionsIn(hunk: Hunk, side: "added" | "removed", { line, sections }: VersionField): string[] {
  let section = hunk.section;
  return hunk.lines.flatMap(({ kind, text }) => {
    if (sections?.opens.test(text)) section = text;
    const version = kind === side ? line.exec(text)?.[1] : undefined;
    return version === undefined || sections?.ofDependency.test(section) ? [] : version.trim();
  });
}

/**
 * Whether the changelog's "Unreleased" section gets a version. If a project keeps its version only in a tag, as Go
 * projects do, a release's diff shows nothing else.
 */
function releasesUnreleasedSection({ path, lines }: ScannedFile): boolean {
  if (!CHANGELOG.test(path)) return false;
  const has = (side: string, pattern: RegExp): boolean =>
    lines.some((line) => line.side === side && pattern.test(line.text));
  const dated = lines.some(({ side, text }) => side === "added" && VERSION_HEADING.test(text) && DATE.test(text));
  const wasUnreleased = lines.some(
    ({ side, text }) => side === "removed" && VERSION_HEADING.test(text) && UNRELEASED.test(text),
  );
  if (wasUnreleased && dated) return true;
  return has("removed", UNRELEASED_HEADING) && !has("added", UNRELEASED_HEADING) && has("added", VERSION_HEADING);
}

/** Whether a dated version is added at the top of the changelog. One below a newer version describes an old release. */
function addsNewestVersion({ path, status, hunks }: ScannedFile): boolean {
  if (!CHANGELOG.test(path) || status !== "modified") return false;
  const lines = hunks?.[0]?.lines ?? [];
  const headings = lines.filter(({ text }) => VERSION_HEADING.test(text) && !UNRELEASED.test(text));
  const [first] = headings;
  return (
    first?.kind === "added" &&
    DATE.test(first.text) &&
    lines.some(({ kind }) => kind === "context") &&
    !headings.some(({ kind }) => kind === "removed")
  );
}
