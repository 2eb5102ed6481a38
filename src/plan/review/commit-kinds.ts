// What a past commit was, going by its message.

import { anyOf } from "../risk/indicators.ts";
import { ATTACKS } from "../risk/vocabulary/security-flaws.ts";
import { MAX_PIECE_LENGTH } from "../risk/words.ts";

const MAX_BODY_LENGTH = 4000;

const ADVISORY = /\bCVE-\d{4}-\d{4}|\bGHSA(?:-\w{4}){3}/i;
/** GitHub gives "Merge commit from fork" to a fix that was prepared in an advisory's private fork. */
const SECURITY_SUBJECT =
  /^(?:\w+\((?:security|sec)\)!?:|sec(?:urity)?:|\[security\]|Merge commit from fork)|\bsecurity (?:fix|issue|hole|bug|flaw|patch)/i;
/** The flaw that such a commit names was in someone else's code. */
const DEPENDENCY_UPDATE =
  /^\w+\(deps[^)]*\)|\b(?:bump(?:s|ed)?|upgrad\w+|dependenc(?:y|ies)|deps|(?:npm|yarn|cargo) audit)\b|\b(?:updat\w+|pin) .*\bv?\d+\.\d/i;
const NOT_ABOUT_BEHAVIOUR = new RegExp(
  `^(?:docs?|tests?|style|ci)(?:\\([^)]*\\))?:|${anyOf("typos?|spelling|lint\\w*|formatting|comments?|docs?|docstrings?|documentation|readme|changelog").source}`,
  "i",
);
const FIX = anyOf("(?:bug|hot)?fix(?:e[sd])?|regression");

function subjectOf(message: string): string {
  return message.slice(0, MAX_PIECE_LENGTH).split("\n", 1)[0] ?? "";
}

function changesOwnBehaviour(subject: string): boolean {
  return !DEPENDENCY_UPDATE.test(subject) && !NOT_ABOUT_BEHAVIOUR.test(subject);
}

export function isSecurityFix(message: string): boolean {
  const subject = subjectOf(message);
  const saysSo =
    SECURITY_SUBJECT.test(subject) || ATTACKS.test(subject) || ADVISORY.test(message.slice(0, MAX_BODY_LENGTH));
  return saysSo && changesOwnBehaviour(subject) && !isRevert(message);
}

export function isRevert(message: string): boolean {
  const subject = subjectOf(message);
  return /^(?:[\w()/-]+: )?revert(?:s|ed)?\b/i.test(subject) && changesOwnBehaviour(subject);
}

export function isFix(message: string): boolean {
  const subject = subjectOf(message);
  return FIX.test(subject) && changesOwnBehaviour(subject);
}
