import { expect, test } from "vitest";
import { isSecurityFix } from "../../../src/plan/review/commit-kinds.ts";
import { historyFindings } from "../../../src/plan/review/history.ts";
import { DAY } from "../../../src/plan/review/past-commits.ts";

const NOW = Date.parse("2025-06-15T00:00:00Z");

/** The findings for a file whose commits, newest first, are `daysApart` from each other. */
function findings(messages, { path = "src/cart.ts", daysApart = 1 } = {}) {
  const commits = messages.map((message, n) => ({
    id: `c${n}`,
    message,
    author: null,
    date: NOW - n * daysApart * DAY,
  }));
  const file = { path, status: "modified", additions: 1, deletions: 1, hunks: null };
  return historyFindings([file], { asOf: NOW, byPath: new Map([[path, commits]]) });
}
const times = (count, message) => Array(count).fill(message);

test.each([
  "Fix XSS in comments",
  "fix(security): check the owner",
  "Prevent request smuggling through the Upgrade header",
  "Limit the number of parts\n\nThis is CVE-2024-12345.",
  "Merge commit from fork",
  "Update the parser so that it rejects bare CR (GHSA-abcd-efgh-ijkl)",
])("%j is a security fix", (message) => expect(isSecurityFix(message)).toBe(true));

test.each([
  "Bump lodash from 4.17.20 to 4.17.21\n\nFixes CVE-2021-23337",
  "fix(deps): take the patch for CVE-2021-23337",
  "Update lodash to fix CVE-2021-23337",
  "Upgrade OpenSSL to 3.0.7 (CVE-2022-3602)",
  "Fix CVE-2021-23337 by upgrading lodash",
  "docs: explain how to prevent SQL injection",
  "Drop the X-XSS-Protection header",
  "Support partial hijack",
  'Revert "Fix XSS in comments"',
])("%j is no security fix", (message) => expect(isSecurityFix(message)).toBe(false));

test("a security fix counts at any age, and outranks a later revert", () => {
  expect(findings(['Revert "Cache it"', "Fix XSS in the cart"], { daysApart: 1000 })).toMatchObject([
    { kind: "security_fix", commit: "c1", reason: "had a security fix in September 2022" },
  ]);
});

test("a revert counts only while it is recent", () => {
  const revert = 'Revert "Cache it"';
  expect(findings(["Tidy", revert])).toMatchObject([{ kind: "revert", commit: "c1" }]);
  expect(findings(["Tidy", revert], { daysApart: 200 })).toEqual([]);
  expect(findings([...times(5, "Tidy"), revert])).toEqual([]);
});

test("a file is often fixed if fixes are many, recent, and at least half of its commits", () => {
  const fixes = times(5, "Fix the total");
  expect(findings(["Add tax", ...fixes])).toMatchObject([
    { kind: "often_fixed", commit: "c1", reason: "was fixed in 5 of its last 6 commits" },
  ]);
  expect(findings(fixes.slice(1))).toEqual([]);
  expect(findings(fixes, { daysApart: 100 })).toEqual([]);
  expect(findings([...fixes, ...times(6, "Add tax")])).toEqual([]);
  expect(findings(times(5, "Fix a typo"))).toEqual([]);
});

test("a workflow is flagged only for a security fix, and a test never", () => {
  const path = ".github/workflows/ci.yml";
  expect(findings(['Revert "Cache it"'], { path })).toEqual([]);
  expect(findings(["Fix script injection"], { path })).toMatchObject([{ kind: "security_fix" }]);
  expect(findings(["Fix XSS in the cart"], { path: "test/cart.test.ts" })).toEqual([]);
});
