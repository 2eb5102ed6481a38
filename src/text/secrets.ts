const REDACTED = "[redacted]";
/** A shorter value would match ordinary words. */
const SHORTEST = 8;

/** Returns a function that hides each value: as it is, and JSON-escaped, URL-encoded or inside base64. */
export function redactor(values: readonly string[]): (text: string) => string {
  const secrets = values.map((value) => value.trim()).filter((value) => value.length >= SHORTEST);
  const forms = [...new Set(secrets.flatMap(formsOf))].sort((a, b) => b.length - a.length);
  if (forms.length === 0) return (text) => text;
  const pattern = new RegExp(forms.join("|"), "g");
  return (text) => text.replace(pattern, REDACTED);
}

function formsOf(value: string): string[] {
  const plain = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
  return [...plain.map(literal), ...[0, 1, 2].map((offset) => inBase64(value, offset))];
}

function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The digits that the value alone decides when `offset` bytes precede it, in either alphabet, wrapped or not. */
function inBase64(value: string, offset: number): string {
  const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(value)]);
  const digits = bytes.toString("base64").slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
  return [...digits].map((digit) => ({ "+": "[+-]", "/": "[/_]" })[digit] ?? digit).join("\\s{0,2}");
}

/** Only shapes that their issuers made recognisable, since a false find keeps honest work from being published. */
const SHAPES: Readonly<Record<string, RegExp>> = {
  "GitHub token": /\b(?:gh[pousr]_[A-Za-z0-9]{36}|ghs_\d+_eyJ[\w.-]{36}|github_pat_\w{60})/g,
  "Anthropic key": /\bsk-ant-[a-z]+\d\d-[\w-]{40}/g,
  "OpenAI key": /\bsk-(?:(?:proj|svcacct|admin)-[\w-]{40}|[A-Za-z0-9]{20}T3BlbkFJ[A-Za-z0-9]{20})/g,
  "OpenRouter key": /\bsk-or-v1-[0-9a-f]{64}/g,
  "AWS access key": /\b(?:AKIA|ASIA)[A-Z2-7]{16}\b/g,
  "Bedrock key": /\bABSKQmVkcm9ja0FQSUtleS[A-Za-z0-9+/]{40}/g,
  "Google API key": /\bAIza[\w-]{35}(?![\w-])/g,
  "Google access token": /\bya29\.[\w.-]{50}/g,
  "GitLab token": /\bglpat-[\w-]{20}/g,
  "npm token": /\bnpm_[A-Za-z0-9]{36}\b/g,
  "PyPI token": /\bpypi-AgEIcHlwaS5vcmc[\w-]{50}/g,
  "Slack token": /\bxox[abprs]-\d{8,}-[A-Za-z0-9-]{20}/g,
  "Stripe live key": /\b[rs]k_live_[A-Za-z0-9]{24}/g,
  // The gap allows for line ends as a diff, a string literal or a JSON file writes them.
  "private key": /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{0,120}?[A-Za-z0-9+/]{60}/g,
};
const PLACEHOLDER = /EXAMPLE|([xX0*])\1{11}/;

/** Never holds the secret itself, so it is safe to print. */
interface FoundSecret {
  readonly kind: string;
  readonly line: number;
}

/** The first well-known token of each kind in the text, in order. */
export function findSecrets(text: string): FoundSecret[] {
  return Object.entries(SHAPES)
    .flatMap(([kind, shape]) => {
      const found = [...text.matchAll(shape)].find(([token]) => !PLACEHOLDER.test(token));
      return found ? [{ kind, line: text.slice(0, found.index).split("\n").length }] : [];
    })
    .sort((a, b) => a.line - b.line);
}

const REMOVED = "[a line that held a secret was removed]";
const MAX_SECRETS = 100;

/** Replaces each line that holds a secret with a notice. All the lines of a private key are replaced. */
export function withoutSecrets(text: string): string {
  const lines = text.split("\n");
  for (let count = 0; count < MAX_SECRETS; count++) {
    const [found] = findSecrets(lines.join("\n"));
    if (!found) return lines.join("\n");
    const rest = lines.slice(found.line - 1);
    const length =
      found.kind === "private key" ? rest.findIndex((line) => line.includes("-----END")) + 1 || rest.length : 1;
    lines.splice(found.line - 1, length, REMOVED);
  }
  return REMOVED;
}
