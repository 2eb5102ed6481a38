// What a past commit was, going by its message.

import { anyOf } from "../risk/indicators.ts";
import { ATTACKS } from "../risk/vocabulary/security-flaws.ts";
import { MAX_PIECE_LENGTH } from "../risk/words.ts";

const MAX_BODY_LENGTH = 4000;

const ADVISORY = /\bCVE-\d{4}-\d{4}|\bGHSA(?:-\w{4}){3}/i;
/** GitHub gives "Merge commit from fork" to a fix that was prepared in an advisory's private fork. */
const SECURITY_SUBJECT =
  /^(?:\w+\((?:security|sec)\)!?:|sec(?:urity)?:|\[security\]|Merge commit from fork)|\bsecurity (?:fix|issue|hole|bug|flaw|patch)/i;
/** An attack's name alone is not enough: "hijack" is also a feature of web servers, and X-XSS-Protection a header. */
const DEFENCE = anyOf(
  "(?:hot)?fix\\w*|prevent\\w*|avoid\\w*|mitigat\\w+|address\\w*|resolv\\w+|remediat\\w+|patch\\w*|harden\\w*|against",
  "protect|block|reject|refuse|stop|close|detect|escape|saniti[sz]e|vulnerab\\w+|(?<!-)protection",
);
/** The flaw that such a commit names was in someone else's code. */
const DEPENDENCY_UPDATE = new RegExp(
  [
    /^\w+\(deps[^)]*\)|\b(?:bump(?:s|ed|ing)?|dependenc(?:y|ies)|deps|(?:npm|yarn|cargo) audit)\b/,
    /\b(?:upgrad\w+|updat\w+|pin) .*\bv?\d+\.\d/,
    /(?:^|: |\] |\bby )(?:upgrad|updat)\w+ \S+(?: (?:to (?:fix|address|resolve)|for|due to)\b| \(|$)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
);
const NOT_ABOUT_BEHAVIOUR = new RegExp(
  `^(?:docs?|tests?|style)(?:\\([^)]*\\))?:|${anyOf("typos?|spelling|lint\\w*|docs|docstrings?|documentation|readme|changelog").source}`,
  "i",
);
const FIX = anyOf("(?:bug|hot)?fix(?:e[sd])?|regression");
const UPKEEP = /^(?:refactor|chore|build|ci)\b/i;

function subjectOf(message: string): string {
  return message.slice(0, MAX_PIECE_LENGTH).split("\n", 1)[0] ?? "";
}

function changesOwnBehaviour(subject: string): boolean {
  return !DEPENDENCY_UPDATE.test(subject) && !NOT_ABOUT_BEHAVIOUR.test(subject);
}

export function isSecurityFix(message: string): boolean {
  const subject = subjectOf(message);
  const saysSo =
    SECURITY_SUBJECT.test(subject) ||
    (ATTACKS.test(subject) && DEFENCE.test(subject)) ||
    ADVISORY.test(message.slice(0, MAX_BODY_LENGTH));
  return saysSo && changesOwnBehaviour(subject) && !isRevert(message);
}

export function isRevert(message: string): boolean {
  const subject = subjectOf(message);
  return /^(?:[\w()/-]+: )?revert(?:s|ed)?\b/i.test(subject) && changesOwnBehaviour(subject);
}

export function isFix(message: string): boolean {
  const subject = subjectOf(message);
  return FIX.test(subject) && !UPKEEP.test(subject) && changesOwnBehaviour(subject);
}
