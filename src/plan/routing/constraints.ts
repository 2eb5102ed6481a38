const MAX_CONSTRAINTS = 8;
const MAX_SENTENCE = 300;

/** Naming a platform is not enough: "crashes on Windows" is a symptom, "must run on Windows" a constraint. */
const REQUIREMENT =
  /\b(must|ha(s|ve) to|needs? to|should (still |also )?(work|run|support)|(keep|stay|remain)s? (support|work|compatib)\w*)\b|\b(windows|linux|macos|ios|android|browser)-only\b/i;

const PLATFORM =
  /\b(windows|linux|mac ?os|ios|android|visionos|safari|firefox|chrome|browsers?|arm64|wasm|lambda|offline)\b/i;
const RUNTIME = /\b((node(\.?js)?|python|java|jdk|go|ruby|php|rust) ?(>= ?)?v?\d|(deno|bun|jvm|dotnet)\b)|\.net ?\d/i;
const DEADLINE =
  /\bdeadline( is|:)|\b(by|before|due) (next |the )?((mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow|eod|end of (the )?(day|week|month|quarter|sprint)|\d{4}-\d\d-\d\d|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} \d{1,2})\b/i;
const NO_DEPENDENCIES =
  /\b(no|without|avoid|not|never|don['’]t) ((add|adding|introduce|introducing|use|using) )?(any |a )?((new|extra|additional|external|third-party) (\w+ )?(dependenc(y|ies)|deps|packages?|librar(y|ies))|(?<=(add|adding|any) )(dependencies|deps))\b/i;

/** Each kind of constraint, and the patterns that one sentence must all match. */
const KINDS: readonly (readonly [string, readonly RegExp[]])[] = [
  ["Platform", [REQUIREMENT, PLATFORM]],
  ["Runtime", [REQUIREMENT, RUNTIME]],
  ["Deadline", [DEADLINE]],
  ["Dependencies", [NO_DEPENDENCIES]],
];

/**
 * Finds hard constraints, such as "must run on Windows". Each is the whole sentence, so that a "not" or an exception is
 * kept. The sentences are untrusted text.
 */
export function extractConstraints(lines: readonly string[]): string[] {
  const constraints = lines
    .flatMap((line) => line.split(/(?<=[.!?;])\s/))
    .map((sentence) =>
      sentence
        .slice(0, MAX_SENTENCE)
        .replace(/^[-*+] /, "")
        .replace(/[.!;]$/, "")
        .trim(),
    )
    .flatMap((sentence) => {
      const kinds = KINDS.filter(([, patterns]) => patterns.every((pattern) => pattern.test(sentence)));
      return kinds.length > 0 ? [`${kinds.map(([kind]) => kind).join(", ")}: ${sentence}`] : [];
    });
  return [...new Set(constraints)].slice(0, MAX_CONSTRAINTS);
}
