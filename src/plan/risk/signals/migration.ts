import { isMigration } from "../../../change/file-kind.ts";
import { anyOf, type Clue, findClues, findingOf } from "../clues.ts";
import { type ScannedFile, scanFile } from "../scanned-file.ts";
import type { Finding, SignalRule } from "../signal-rule.ts";

const DESTRUCTIVE: Clue = {
  reason: "is a migration that drops or renames stored data",
  side: "added",
  // Where a file holds both directions, its way down drops whatever its way up creates.
  path: /\.sql$|\/\d{4}_\w+\.py$/,
  notPath: /(?:down|rollback|undo)\.sql$/i,
  words: anyOf("(?:drop|rename) (?:table|column)|truncate|(?:remove|rename) field|delete model"),
};

/** Where goose, dbmate and sql-migrate begin the way down. */
const WAY_DOWN = /^-- ?(?:\+goose |\+migrate |migrate:)down\b/i;

/** Migrations outside the usual folders. */
const CLUES: readonly Clue[] = [
  {
    reason: "adds a database migration",
    side: "added",
    line: /^class \w+ ?(?:< ActiveRecord::Migration|: Migration\b|\(migrations\.Migration\))|\b(?:extends (?:Abstract)?Migration|implements MigrationInterface)\b|^down_revision\b|^use Ecto\.Migration/,
  },
  { reason: "alters database tables", side: "added", net: true, line: /\b(?:ALTER TABLE|DROP (?:TABLE|COLUMN))\b/ },
  { reason: "alters database tables", side: "added", path: /\.sql$/i, words: anyOf("alter table|drop table") },
];

export const migration: SignalRule<"migration"> = {
  id: "migration",
  name: "Migration",
  recipe: "full",
  points: 20,
  routing: { concept: "migration", isCritical: true },
  find: (files) => findSteps(files.filter(({ names }) => names.some(isMigration))) ?? findClues(files, CLUES),
  wording: {
    reason: "is described as a data migration",
    states: /^(?:migrations?|\w+\(migrations?\)!?):|\b(?:database|db|schema|data|sql) migration\b/i,
    suggests:
      /\bbackfill|\b(?:add|drop|remove|rename)\b.{0,40}\bcolumns?\b.{0,40}\b(?:database|db|schema)\b|\bmigrat\w+\b.{0,40}\b(?:database|db|tables?|columns?|schema|data|postgres\w*|mysql)\b|\b(?:add|write|needs?) (?:a )?migration\b(?! guide)/i,
  },
};

function findSteps(steps: readonly ScannedFile[]): Finding | undefined {
  const edited = steps.filter(({ status }) => status !== "added");
  const lead =
    findClues(steps.map(wayUp), [DESTRUCTIVE]) ?? findingOf("changes a migration that may already have run", edited);
  const all = findingOf("adds a database migration", steps);
  return lead && all ? { reason: lead.reason, files: [...new Set([...lead.files, ...all.files])] } : all;
}

function wayUp(step: ScannedFile): ScannedFile {
  const lines = step.hunks?.flatMap((hunk) => hunk.lines) ?? [];
  const down = lines.findIndex(({ text }) => WAY_DOWN.test(text));
  return down < 0 ? step : scanFile({ ...step, hunks: [{ section: "", lines: lines.slice(0, down) }] });
}
