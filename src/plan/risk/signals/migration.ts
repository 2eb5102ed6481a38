import type { DiffLine } from "../../../change/change.ts";
import { isMigration } from "../../../change/file-kind.ts";
import { evidenceFrom, mostTellingLine } from "../evidence.ts";
import { anyOf, type Indicator, matchIndicators } from "../indicators.ts";
import { type ScannedFile, scanFile } from "../scanned-file.ts";
import type { Evidence, SignalRule } from "../signal-rule.ts";

const DESTRUCTIVE: Indicator = {
  reason: "is a migration that drops or renames stored data",
  side: "added",
  // Only files without a rollback are searched, since a rollback drops whatever its migration creates.
  path: /\.sql$|\/\d{4}_\w+\.py$/,
  notPath: /(?:down|rollback|undo)\.sql$/i,
  words: anyOf("(?:drop|rename) (?:table|column)|truncate|(?:remove|rename) field|delete model"),
};

/** The line with which goose, dbmate and sql-migrate start the rollback part of a file. */
const ROLLBACK_START = /^-- ?(?:\+goose |\+migrate |migrate:)down\b/i;

/** A step of a migration, in SQL or as a call such as `add_column`. */
const STATEMENT = anyOf(
  "(?:create|alter|drop|add|remove|rename|change|delete) (?:unique )?(?:table|column|index|field|model|constraint|foreign key|reference|view|type)",
  "insert into|delete from|update \\w+ set|schema (?:create|table|drop)|run (?:python|sql)",
);

/** Migrations outside the usual folders. */
const INDICATORS: readonly Indicator[] = [
  {
    reason: "adds a database migration",
    side: "added",
    line: /^class \w+ ?(?:< ActiveRecord::Migration|: Migration\b|\(migrations\.Migration\))|\b(?:extends \w{0,30}Migration|implements MigrationInterface)\b|^down_revision\b|^use Ecto\.Migration/,
  },
  {
    reason: "alters database tables",
    side: "added",
    netIncrease: true,
    line: /\b(?:ALTER TABLE|DROP (?:TABLE|COLUMN))\b/,
  },
  { reason: "alters database tables", side: "added", path: /\.sql$/i, words: anyOf("alter table|drop table") },
];

export const migration: SignalRule = {
  name: "Migration",
  points: 20,
  routing: { concept: "migration", isCritical: true },
  find: (files) =>
    describeMigrations(files.filter(({ names }) => names.some(isMigration))) ?? matchIndicators(files, INDICATORS),
  textPatterns: {
    reason: "is described as a data migration",
    states: /^(?:migrations?|\w+\(migrations?\)!?):|\b(?:database|db|schema|data|sql) migration\b/i,
    suggests:
      /\bbackfill|\b(?:add|drop|remove|rename)\b.{0,40}\bcolumns?\b.{0,40}\b(?:database|db|schema)\b|\bmigrat\w+\b.{0,40}\b(?:database|db|tables?|columns?|schema|data|postgres\w*|mysql)\b|\b(?:add|write|needs?) (?:a )?migration\b(?! guide)/i,
  },
};

function describeMigrations(migrations: readonly ScannedFile[]): Evidence | undefined {
  const edited = migrations.filter(({ status }) => status !== "added");
  const mostSerious =
    matchIndicators(migrations.map(withoutRollback), [DESTRUCTIVE]) ??
    evidenceFrom("changes a migration that may already have run", edited, firstStatement);
  const all = evidenceFrom("adds a database migration", migrations, firstStatement);
  return mostSerious && all ? { ...mostSerious, files: [...new Set([...mostSerious.files, ...all.files])] } : all;
}

function firstStatement(file: ScannedFile): DiffLine | undefined {
  const statements = file.lines.filter(({ type, words }) => type === "code" && STATEMENT.test(words));
  return (statements.find(({ side }) => side === "added") ?? statements[0])?.source ?? mostTellingLine(file);
}

function withoutRollback(file: ScannedFile): ScannedFile {
  const lines = file.hunks?.flatMap((hunk) => hunk.lines) ?? [];
  const down = lines.findIndex(({ text }) => ROLLBACK_START.test(text));
  return down < 0 ? file : scanFile({ ...file, hunks: [{ section: "", lines: lines.slice(0, down) }] });
}
