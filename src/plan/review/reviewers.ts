// Whom to ask for a review.

import type { ChangedFile } from "../../change/change.ts";
import { isListed, isPerson } from "../../config/accounts.ts";
import type { Ownership } from "../../config/codeowners.ts";
import type { GateConfig } from "../../config/schema.ts";
import type { Login } from "../../primitives.ts";
import { DAY, oldPath, type PastCommits, type Person } from "./past-commits.ts";

const MAX_REVIEWERS = 3;
const MAX_NAMED_NEEDS = 2;
/** Someone with less than this share of the best-placed person's work only passed through. */
const MIN_SHARE = 0.1;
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
  /** Such as "the rule `payments`". Null if anyone with write access may give them. */
  readonly name: string | null;
  readonly missing: number;
  /** Those whose approval would count. */
  readonly people: readonly Login[];
}

/** Someone who has a claim to review the change. */
export interface Candidate extends Person {
  /** How much they have lately worked on the files. */
  readonly familiarity: number;
  /** That work, as a phrase. */
  readonly work?: string;
  /** The riskiest changed file that CODEOWNERS gives them by name. */
  readonly owns?: string;
}

/**
 * Code owners first, and then those who know the files best.
 * @param files the riskiest first, as are the paths of `ownership`.
 */
export function rankCandidates(
  files: readonly ChangedFile[],
  past: PastCommits,
  ownership: readonly Ownership[],
  gate: GateConfig,
): Candidate[] {
  const authors = pastAuthors(files, past);
  const otherOwners = [...new Set(ownership.flatMap(({ owners }) => owners))]
    .filter((owner) => !/[@/]/.test(owner) && !authors.some(({ login }) => login !== null && isListed(login, [owner])))
    .map((login) => ({ login, name: login, familiarity: 0 }));
  return [...authors, ...otherOwners]
    .filter(({ login, name }) => isPerson(login ?? name, gate))
    .map((person): Candidate => {
      const owns = ownership.find(({ owners }) => person.login !== null && isListed(person.login, owners))?.paths[0];
      return owns === undefined ? person : { ...person, owns };
    })
    .sort((a, b) => Number(b.owns !== undefined) - Number(a.owns !== undefined));
}

/**
 * First the people who together cover what the gate needs, and then others who own or know the files.
 * @param needs undefined where there is no gate to ask, as for a local change.
 */
export function suggestReviewers(
  candidates: readonly Candidate[],
  needs: readonly ApprovalNeed[] | undefined,
): Reviewer[] {
  // Git cannot tell whether an owner who has no commits here is the change's author under another name.
  const eligible = needs ? whoCanApprove(candidates, needs) : candidates.filter(({ work }) => work);
  const chosen = cover(eligible, needs ?? []);
  const least = MIN_SHARE * Math.max(...eligible.map(({ familiarity }) => familiarity));
  const others = eligible.filter(({ owns, work, familiarity }) => owns || (work && familiarity >= least));
  return [...new Set([...chosen, ...others])]
    .slice(0, MAX_REVIEWERS)
    .map((person) => ({ login: person.login, name: person.name, reason: reasonFor(person, needs ?? []) }));
}

/** The candidates whose approval would count, and after them everyone else whose approval would. */
function whoCanApprove(candidates: readonly Candidate[], needs: readonly ApprovalNeed[]): Candidate[] {
  const logins = [...new Set(needs.flatMap(({ people }) => people))];
  const ranked = candidates.flatMap((candidate) => {
    // CODEOWNERS may spell a login in another case than GitHub does.
    const login = logins.find((one) => isListed(one, [candidate.login ?? ""]));
    return login ? [{ ...candidate, login, name: login }] : [];
  });
  const people = [...ranked, ...logins.map((login) => ({ login, name: login, familiarity: 0 }))];
  return people.filter(({ login }, index) => people.findIndex((one) => isListed(one.login, [login])) === index);
}

/**
 * Picks one person at a time: the one who helps with most of what is still needed. A need that few people can meet
 * counts for more, so that three places are not spent before its turn comes.
 */
function cover(people: readonly Candidate[], needs: readonly ApprovalNeed[]): Candidate[] {
  const chosen: Candidate[] = [];
  while (chosen.length < MAX_REVIEWERS) {
    const open = needs.filter((need) => chosen.filter((person) => meets(person, need)).length < need.missing);
    const help = (person: Candidate): number =>
      open.reduce((sum, need) => sum + (meets(person, need) ? 1 + 1 / need.people.length : 0), 0);
    const [best] = people
      .filter((person) => !chosen.includes(person))
      .map((person) => ({ person, help: help(person) }))
      .sort((a, b) => b.help - a.help);
    if (!best || best.help === 0) break;
    chosen.push(best.person);
  }
  return chosen;
}

function meets({ login }: Person, { people }: ApprovalNeed): boolean {
  return login !== null && isListed(login, people);
}

function reasonFor(person: Candidate, needs: readonly ApprovalNeed[]): string {
  const names = [...new Set(needs.flatMap((need) => (need.name && meets(person, need) ? [need.name] : [])))];
  const owned = person.owns && quoted(person.owns);
  const parts = [
    names.length > 0 && `can approve for ${names.slice(0, MAX_NAMED_NEEDS).join(" and ")}`,
    owned && `owns ${owned}`,
    owned ? person.work?.replace(owned, "it") : person.work,
  ];
  return parts.filter(Boolean).join(", and ") || "has write access and is independent";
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
