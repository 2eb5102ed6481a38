// Whom to ask for a review.

import type { ChangedFile } from "../../change/change.ts";
import { isListed, isPerson } from "../../config/accounts.ts";
import type { Ownership } from "../../config/codeowners.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Login } from "../../primitives.ts";
import { DAY, oldPath, type PastCommits, type Person } from "./past-commits.ts";

const MAX_REVIEWERS = 3;
/** A commit counts half as much after this long, as people forget code and leave projects. */
const HALF_LIFE_DAYS = 180;
/** Someone whose last commit to these files is older has probably moved on. */
const MAX_IDLE_DAYS = 730;

export interface Reviewer extends Person {
  /** A phrase that follows the name, with paths in backticks, such as "owns `src/auth.ts`". Untrusted. */
  readonly reason: string;
}

/** Approvals that the gate still needs from certain people. */
export interface ApprovalNeed {
  /** Such as "the rule `payments`". */
  readonly name: string;
  readonly missing: number;
  /** Those whose approval would count. */
  readonly people: readonly Login[];
}

interface ReviewerFacts {
  /** The riskiest first. */
  readonly files: readonly ChangedFile[];
  readonly past: PastCommits;
  readonly ownership: readonly Ownership[];
  /** Undefined where the gate has not been asked, as for a local change. */
  readonly needs: readonly ApprovalNeed[] | undefined;
  readonly gate: GateConfig;
}

interface Candidate extends Person {
  /** How much of the files' recent history is theirs. */
  readonly familiarity: number;
  readonly work?: string;
}

export function suggestReviewers({ files, past, ownership, gate }: ReviewerFacts): Reviewer[] {
  const owned = ({ login }: Person): string | undefined =>
    ownership.find(({ owners }) => login !== null && isListed(login, owners))?.paths[0];
  return pastAuthors(files, past)
    .filter(({ login, name }) => isPerson(login ?? name, gate))
    .slice(0, MAX_REVIEWERS)
    .map((person) => {
      const path = owned(person);
      const reason = [path && `owns ${quoted(path)}`, person.work].filter(Boolean).join(", and ");
      return { login: person.login, name: person.name, reason };
    });
}

/** The people who have worked on the files lately, those who know them best first. */
function pastAuthors(files: readonly ChangedFile[], { asOf, byPath }: PastCommits): Candidate[] {
  const people = new Map<string, Candidate & { readonly best: number }>();
  for (const [rank, file] of files.entries()) {
    const commits = (byPath.get(oldPath(file)) ?? []).filter(({ date }) => asOf - date <= MAX_IDLE_DAYS * DAY);
    for (const key of new Set(commits.flatMap(({ author }) => (author ? [author.login ?? author.name] : [])))) {
      const own = commits.filter(({ author }) => (author?.login ?? author?.name) === key);
      const author = own[0]?.author;
      if (!author) continue;
      const weight = own.reduce((sum, { date }) => sum + 0.5 ** (Math.max(asOf - date, 0) / DAY / HALF_LIFE_DAYS), 0);
      const score = weight / (rank + 1);
      const work =
        commits.length === 1
          ? `made the last commit to ${quoted(file.path)}`
          : `made ${own.length} of the last ${commits.length} commits to ${quoted(file.path)}`;
      const known = people.get(key);
      const best = known && known.best >= score ? known : { ...author, best: score, work };
      people.set(key, { ...best, familiarity: (known?.familiarity ?? 0) + score });
    }
  }
  return [...people.values()].sort((a, b) => b.familiarity - a.familiarity);
}

function quoted(path: string): string {
  return `\`${path.replaceAll("`", "'")}\``;
}
