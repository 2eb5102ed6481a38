// GitHub answers 403 for many reasons, and only the message tells them apart. A token with more rights cures few of them.

import { GitHubError } from "./retry.ts";

/** How GitHub words a push that a ruleset or branch protection refuses, in git and in the API. */
export const RULE_REFUSAL = /\bGH0(?:06|13)\b|rule violations|protected branch/i;

/** A cause of a refusal other than a missing permission. */
export interface Refusal {
  readonly kind: "plan" | "sso" | "ip" | "token-policy" | "scope" | "archived" | "suspended";
  readonly cause: string;
  readonly fix: string;
}

const REFUSALS: readonly (Refusal & { readonly pattern: RegExp })[] = [
  {
    kind: "plan",
    pattern: /upgrade to GitHub|billing plan/i,
    cause: "The owner's GitHub plan does not include this feature for private repositories.",
    fix: "Move the owner to GitHub Pro, Team or Enterprise, or make the repository public.",
  },
  {
    kind: "sso",
    pattern: /SAML enforcement/i,
    cause: "The organisation requires single sign-on, and this token is not authorised for it.",
    fix: "Choose Configure SSO beside the token in your GitHub settings. For the token of `gh`, run `gh auth refresh`.",
  },
  {
    kind: "ip",
    pattern: /IP allow list/i,
    cause: "The organisation's IP allow list does not include this machine.",
    fix: "Use a machine or runner on an allowed network, or have an owner add this one's address.",
  },
  {
    kind: "token-policy",
    pattern: /forbids access via|OAuth App access restrictions/i,
    cause: "The organisation does not accept this kind of token.",
    fix: "Use a token that its policy allows, or have an owner approve this one.",
  },
  {
    kind: "scope",
    pattern: /required scopes|\b(?:needs|requires|must have) (?:the )?\S+ scope/i,
    cause: "The token lacks a scope.",
    fix: "Add the scope that GitHub names. For the token of `gh`, run `gh auth refresh --scopes SCOPE`.",
  },
  {
    kind: "archived",
    pattern: /(?:was|is) archived/i,
    cause: "The repository is archived, so nobody can write to it.",
    fix: "Unarchive it in Settings > General.",
  },
  {
    kind: "suspended",
    pattern: /(?:installation|account) (?:has been|was|is) suspended/i,
    cause: "The account or the App's installation is suspended.",
    fix: "Ask an owner to lift the suspension.",
  },
];

/** Undefined for any other error, and for a refusal that a missing permission may explain. */
export function refusalOf(error: unknown): Refusal | undefined {
  if (!(error instanceof GitHubError) || error.status === undefined) return undefined;
  return REFUSALS.find(({ pattern }) => pattern.test(error.message));
}

/** The cause of a refusal and what to do, or else `otherwise`. */
export function refusalAdvice(error: unknown, otherwise = ""): string {
  const refusal = refusalOf(error);
  return refusal ? `${refusal.cause} ${refusal.fix}` : otherwise;
}

/** GitHub's message, followed by that advice. */
export function explainRefusal(error: GitHubError, otherwise = ""): string {
  return `${error.message.replace(/\.$/, "")}. ${refusalAdvice(error, otherwise)}`.trimEnd();
}
