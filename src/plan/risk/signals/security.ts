import { anyOf, matchIndicators, matchIndirectIndicators } from "../indicators.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Evidence, SignalRule } from "../signal-rule.ts";
import { CONTROL_INDICATORS, CONTROL_PATH_INDICATORS } from "../vocabulary/security-controls.ts";
import { FIX_INDICATORS } from "../vocabulary/security-fixes.ts";
import { ATTACKS, FLAW_INDICATORS, INPUT_INDICATORS } from "../vocabulary/security-flaws.ts";
import { INDIRECT_FIX_INDICATORS, INDIRECT_INDICATORS } from "../vocabulary/security-tests-and-notes.ts";

const INDICATORS = [...FLAW_INDICATORS, ...CONTROL_INDICATORS, ...CONTROL_PATH_INDICATORS, ...INPUT_INDICATORS];

/** Most security fixes change fewer lines of code than this. */
const MAX_FIX_LINES = 100;

export const security: SignalRule = {
  name: "Security",
  points: 20,
  routing: { concept: "security", isCritical: true },
  find: (files) =>
    matchIndicators(files, INDICATORS) ?? matchIndirectIndicators(files, INDIRECT_INDICATORS) ?? findSmallFix(files),
  textPatterns: {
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

function findSmallFix(files: readonly ScannedFile[]): Evidence | undefined {
  const source = files.filter((file) => isKind(file, "source"));
  const lines = source.reduce((sum, file) => sum + file.lines.filter(({ type }) => type === "code").length, 0);
  if (lines === 0 || lines > MAX_FIX_LINES) return undefined;
  return matchIndicators(files, FIX_INDICATORS) ?? matchIndirectIndicators(files, INDIRECT_FIX_INDICATORS);
}
