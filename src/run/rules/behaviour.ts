import type { ChangedFile } from "../../change/change.ts";
import { type Evidence, evidenceOf, isKind } from "../../risk/evidence.ts";

/** What can change behaviour without a new name: literals, operators and the words that steer control. */
const TOKEN =
  /"[^"]*"|'[^']*'|`[^`]*`|\b\d[\w.]*|=>|->|[=!]==?|[<>]=|&&|\|\||\?\?|(?<= )[-+*/%<>&|^?](?= )|!(?=[\w(])|\.\w+(?=\()|\b(?:if|else|while|for|throw|raise|await|not|and|or|true|false|null|nil|none|undefined)\b/gi;
const NEUTRAL = new Set(["=>", "->"]);

/**
 * Why a change needs no failing test, judged by its diff: it holds no code, or its code only moves or is renamed.
 * When in doubt, it needs one.
 */
export function whyNoRed(files: readonly ChangedFile[]): "no-code" | "refactor" | undefined {
  const source = files.map(evidenceOf).filter((file) => isKind(file, "source"));
  if (source.some(({ hunks }) => hunks === null)) return undefined;
  const [added, removed] = [codeOf(source, "added"), codeOf(source, "removed")];
  if (added.length === 0 && removed.length === 0) return "no-code";
  if (added.length === 0 || removed.length === 0) return undefined;
  const [now, before] = [tokensOf(added), tokensOf(removed)];
  return now.size === before.size && [...now].every((token) => before.has(token)) ? "refactor" : undefined;
}

function codeOf(files: readonly Evidence[], side: "added" | "removed"): string[] {
  return files.flatMap(({ lines }) =>
    lines.flatMap((line) => (line.side === side && line.role === "code" ? line.text : [])),
  );
}

function tokensOf(lines: readonly string[]): Set<string> {
  const tokens = lines.flatMap((line) => line.match(TOKEN) ?? []).filter((token) => !NEUTRAL.has(token));
  return new Set(tokens.map((token) => token.replace(/^['`]|['`]$/g, '"')));
}
