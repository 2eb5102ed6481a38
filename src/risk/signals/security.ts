import { anyOf, type Clue, findClues, findWitnessed } from "../clues.ts";
import type { SignalRule } from "../signal-rule.ts";
import { CHANGELOG } from "../vocabulary/changelog.ts";
import { CONTROL_CLUES, CONTROL_PATH_CLUES } from "../vocabulary/security-controls.ts";
import { ATTACKS, FLAW_CLUES, INPUT_CLUES } from "../vocabulary/security-flaws.ts";

const CLUES = [...FLAW_CLUES, ...CONTROL_CLUES, ...CONTROL_PATH_CLUES, ...INPUT_CLUES];

/** A fix often looks like any other bug fix, and only its test or release note says what it prevents. */
const WITNESSES: readonly Clue[] = [
  {
    reason: "comes with a new security test",
    kinds: ["test"],
    pathWords: anyOf("vulnerabilit(?:y|ies)|security|cve|xss"),
    side: "added",
    net: true,
    line: /\w/,
  },
  {
    reason: "comes with a test against an attack",
    kinds: ["test"],
    side: "added",
    roles: ["code", "comment"],
    words: ATTACKS,
  },
  {
    reason: "comes with a security note in the changelog",
    kinds: ["docs"],
    path: CHANGELOG,
    side: "added",
    roles: ["code", "comment"],
    words: ATTACKS,
  },
];

export const security: SignalRule = {
  recipe: "full",
  points: 20,
  find: (files) => findClues(files, CLUES) ?? findWitnessed(files, WITNESSES),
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
