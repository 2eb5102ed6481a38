import { type Indicator, matchIndicators } from "../indicators.ts";
import type { SignalRule } from "../signal-rule.ts";

const INDICATORS: readonly Indicator[] = [
  {
    reason: "changes the database schema",
    kinds: ["source", "config"],
    path: /\.(?:prisma|dbml)$|(?:^|\/)(?:db\/schema\.\w{2}|\w{0,30}(?:schema|structure)\.sql)$/i,
  },
  {
    reason: "changes table or index definitions",
    notPath: /migrat/i,
    line: /\bCREATE (?:UNIQUE )?(?:TABLE|INDEX|VIEW|TRIGGER)\b|\b(?:pg|mysql|sqlite)Table\(|\btable! ?\{|\bmongoose\.Schema\(/,
  },
  {
    reason: "changes a stored model's fields",
    notPath: /migrat/i,
    line: /= models\.(?:\w{1,30}Field|ForeignKey)\(|= (?:(?:db|sa)\.Column|mapped_column)\(|^(?:@|#\[)(?:ORM\\)?(?:Column|Entity|JoinColumn|ManyToOne|OneToMany)\b|\bgorm:"|\bDbSet<|^\w+ -> (?:Nullable<|Text,|Integer,|Bool,|Timestamp,)/,
  },
  {
    reason: "changes a data format's schema",
    kinds: ["source", "config"],
    path: /\.(?:avsc|avdl|xsd|fbs|capnp|schema\.json)$/i,
  },
];

export const schema: SignalRule = {
  name: "Schema",
  points: 10,
  routing: { concept: "schema" },
  find: (files) => matchIndicators(files, INDICATORS),
  textPatterns: {
    reason: "is described as a schema change",
    states: /\bchange (?:to )?the (?:database|db) schema\b/i,
    suggests: /\b(?:database|db|graphql) (?:schema|table|column)s?\b|\bdata model\b|\bschema changes?\b/i,
  },
};
