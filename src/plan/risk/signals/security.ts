import { anyOf, findClues, findWitnessed } from "../clues.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Finding, SignalRule } from "../signal-rule.ts";
import { CONTROL_CLUES, CONTROL_PATH_CLUES } from "../vocabulary/security-controls.ts";
import { FIX_CLUES } from "../vocabulary/security-fixes.ts";
import { ATTACKS, FLAW_CLUES, INPUT_CLUES } from "../vocabulary/security-flaws.ts";
import { FIX_WITNESSES, WITNESSES } from "../vocabulary/security-witnesses.ts";

const CLUES = [...FLAW_CLUES, ...CONTROL_CLUES, ...CONTROL_PATH_CLUES, ...INPUT_CLUES];

/** Most security fixes change fewer lines of code than this. */
const SMALL = 100;

export const security: SignalRule<"security"> = {
  id: "security",
  name: "Security",
  recipe: "full",
  points: 20,
  routing: { concept: "security", isCritical: true },
  find: (files) => findClues(files, CLUES) ?? findWitnessed(files, WITNESSES) ?? findFix(files),
  wording: {
    reason: "is described as a security change",
    states: new RegExp(
      `^(?:\\w+\\((?:security|sec|authn?|authz)\\)!?:|security:|\\[security\\])|\\[security\\]$|\\bsecurity (?:fix|issue|hole|bug|flaw|patch|update)|${ATTACKS.source}`,
      "i",
    ),
    suggests: anyOf(
      "security|auth|authn|authz|authenticat\\w+|authori[sz]\\w+|oauth2?|oidc|saml|sso|jwts?|2fa|mfa|two.factor|passkeys?",
      "passwords?|credentials?|(?:access|refresh|session|api|reset) (?:tokens?|keys?)|secrets|(?:en|de)crypt\\w*",
      "permission checks?|access control|rbac|cors|saniti[sz]\\w+|session (?:handling|expiry|cookies?)",
      "(?:log|sign).?in (?:flow|endpoint|attempts?|with)",
    ),
  },
};

function findFix(files: readonly ScannedFile[]): Finding | undefined {
  const source = files.filter((file) => isKind(file, "source"));
  const lines = source.reduce((sum, file) => sum + file.lines.filter(({ role }) => role === "code").length, 0);
  if (lines === 0 || lines > SMALL) return undefined;
  return findClues(files, FIX_CLUES) ?? findWitnessed(files, FIX_WITNESSES);
}
