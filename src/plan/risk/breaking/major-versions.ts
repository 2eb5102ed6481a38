// Finds a dependency that a package's users must now have in a newer major version.

import type { DiffLine, Hunk } from "../../../change/change.ts";
import { evidenceWhere } from "../evidence.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Evidence } from "../signal-rule.ts";
import { TOOLING } from "../vocabulary/security-flaws.ts";
import { MAX_PIECE_LENGTH } from "../words.ts";
import { INTERNAL_CODE } from "./exports.ts";

/** Each kind of manifest, and a requirement in it. The groups are its name and the lowest major version allowed. */
const REQUIREMENTS: readonly (readonly [RegExp, RegExp])[] = [
  [/(?:^|\/)(?:package|composer)\.json$/, /^\s*"(?!version")([^"]+)": ?"(?:[~^]|>= ?)?(\d+)\b/],
  [
    /(?:^|\/)Cargo\.toml$/,
    /^(?!version|edition|resolver|rust-version)([\w-]+) ?= ?(?:\{.{0,100}?version ?= ?)?"[~^]?(\d+)\b/,
  ],
  [/(?:^|\/)(?:pyproject\.toml|setup\.(?:py|cfg))$/, /^\s*["']?([\w.[\]-]+) ?(?:[>~=]= ?|= "[~^])(\d+)\b/],
  [/\.gemspec$/, /add_(?:runtime_)?dependency[ (]["']([\w-]+)["'], ?["'][~>= ]*(\d+)\b/],
];

const SECTION = /^\s*(?:"[\w-]+": ?\{|\[[\w.'"()= -]+\]|[\w-]+ ?= ?[[{]?)\s*$/;
const RUNTIME_SECTION =
  /^\s*(?:"(?:(?:peerD|optionalD|d)ependencies|require)"|\[(?:workspace\.|tool\.poetry\.)?dependencies\]|dependencies\b|install_requires\b)/;
/** A hunk often starts below its section's heading. Tools such as these then show that the section is for development. */
const DEVELOPMENT_TOOL =
  /@types\/|lint|test|prettier|typescript|jest|mocha|chai|sinon|jasmine|karma|phpunit|phpstan|babel|webpack|rollup|husky|coverage|sphinx|mypy|ruff|criterion|-cli\b|plugin/i;

export function findMajorVersion(files: readonly ScannedFile[]): Evidence | undefined {
  return evidenceWhere("moves a dependency to a new major version", files, (file) => {
    if (!isKind(file, "config") || INTERNAL_CODE.test(file.path) || TOOLING.test(file.path)) return undefined;
    const requirement = REQUIREMENTS.find(([manifest]) => manifest.test(file.path))?.[1];
    return requirement && file.hunks?.flatMap((hunk) => raisedRequirements(hunk, requirement))[0];
  });
}

function raisedRequirements({ lines }: Hunk, requirement: RegExp): DiffLine[] {
  let isRuntime = !linesBeforeSection(lines).some(
    ({ text }) => DEVELOPMENT_TOOL.test(text) && !/development_dep/.test(text),
  );
  const before = new Map<string, number>();
  return lines.filter(({ kind, text }) => {
    const head = text.slice(0, MAX_PIECE_LENGTH);
    if (SECTION.test(head)) isRuntime = RUNTIME_SECTION.test(head);
    const [, name, major] = requirement.exec(head) ?? [];
    if (name === undefined || !isRuntime) return false;
    if (kind === "removed") before.set(name, Number(major));
    return kind === "added" && Number(major) > (before.get(name) ?? Number.POSITIVE_INFINITY);
  });
}

function linesBeforeSection(lines: readonly DiffLine[]): readonly DiffLine[] {
  const end = lines.findIndex(({ text }) => SECTION.test(text.slice(0, MAX_PIECE_LENGTH)));
  return end < 0 ? lines : lines.slice(0, end);
}
