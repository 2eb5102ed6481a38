import { anyOf, type Indicator } from "../indicators.ts";
import { RELEASE_NOTES } from "./changelog.ts";
import { ATTACKS } from "./security-flaws.ts";

// A security fix often looks like any other bug fix, and only its test or release note says what it prevents.

const NEW_IN_TEST = { kinds: ["test"], side: "added", netIncrease: true } as const;
const NEW_NOTE = {
  kinds: ["docs"],
  path: RELEASE_NOTES,
  side: "added",
  netIncrease: true,
  lineTypes: ["code", "comment"],
} as const;

export const INDIRECT_INDICATORS: readonly Indicator[] = [
  {
    ...NEW_IN_TEST,
    reason: "comes with a new security test",
    pathWords: anyOf("vulnerabilit(?:y|ies)|security|cve|xss|(?:sql|command) injection|(?:re)?dos"),
    line: /\w/,
  },
  { ...NEW_IN_TEST, reason: "comes with a test against an attack", lineTypes: ["code", "comment"], words: ATTACKS },
  {
    reason: "comes with an input that a fuzzer found",
    kinds: ["test", "asset"],
    status: "added",
    path: /\/(?:(?:crash|timeout|oom|leak)-[\da-f]{8}|clusterfuzz-|testdata\/fuzz\/)/,
  },
  { ...NEW_NOTE, reason: "comes with a security note in the changelog", words: ATTACKS },
  {
    ...NEW_NOTE,
    reason: "comes with a security note in the changelog",
    line: /^[#*\s[-]{0,6}security(?: fix\w*)?(?:$|[:\]*])|\bsecurity (?:fix|issue|hole|bug|flaw|advisor)/i,
  },
];

const TEST_TITLE =
  /^(?:(?:async )?def test|(?:public )?(?:function|void) test|func Test|fn |(?:it|test|It|t\.Run|t\.test)[( ]|name: )/;

/** These also turn up in the tests of any large feature, so they count only in a small change. */
export const INDIRECT_FIX_INDICATORS: readonly Indicator[] = [
  {
    ...NEW_IN_TEST,
    reason: "comes with a test that tries hostile input",
    line: /alert\(|\bonerror=|javascript:|__proto__|etc\/(?:passwd|shadow)|%2e%2e|\.\.%2f|\w\/\.\.\/|%0d%0a|%00|169\.254\.169|\b(?:evil|attacker)\b|['"] or ['"]?1|; ?drop table|<!ENTITY|\w\\r\\n[\w-]{1,40}: ?\w{1,40}["'`]/i,
  },
  {
    ...NEW_IN_TEST,
    reason: "comes with a test that access is refused",
    line: new RegExp(`${TEST_TITLE.source}|[aA]ssert|[eE]xpect|should|[sS]tatus|[eE]qual|[rR]aises|[tT]hrow`),
    words: anyOf(
      "40[13]|forbidden|unauthori[sz]ed|permission (?:denied|error)|access denied|(?:without|no) (?:\\w+ )?permissions?|(?:cannot|can t|not) (?:access|view|see)",
    ),
  },
  {
    ...NEW_IN_TEST,
    reason: "comes with a test of a defence",
    line: TEST_TITLE,
    words: anyOf(
      "escap\\w+|saniti[sz]\\w+|injection|traversal|bypass\\w*|sandbox\\w*|overflow|too (?:large|long|big|many|deep)|deep(?:ly)? nest\\w+|control char\\w*|null bytes?|(?<!memory )leak\\w*|(?:not|never) expos\\w+|unsafe|untrusted|dos|symlinks?",
    ),
  },
  {
    ...NEW_IN_TEST,
    reason: "comes with a test of credentials or permissions",
    line: TEST_TITLE,
    words: anyOf("auth|authenticat\\w+|authori[sz]\\w+|permissions?|credentials?|passwords?|secrets?|tls"),
  },
];
