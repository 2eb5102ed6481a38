// docs/gate.md and docs/rules.md, applied to what really happened. It shares no code with the gate, and sees neither its
// facts nor the config as Swarmgate parses it.
//
// Where the rules leave room, or two histories look alike from outside, there is a lenient and a strict reading.
// The gate may pass only what the lenient one passes, and must pass what the strict one does.

import { admin } from "../world/people.ts";
import type { PullRequest } from "../world/pull-request.ts";
import { Involvement, isBot } from "./involvement.ts";
import {
  type Asks,
  DESCRIPTIONS,
  LABELS,
  RECIPES,
  type Repository,
  RISKY_FILES,
  SETTINGS_FILES,
  TITLES,
} from "./repository.ts";

export interface ExpectedResult {
  mayPass: boolean;
  mustPass: boolean;
  /** Why approvals were refused, or more were needed, on the lenient reading. */
  refusals: Set<string>;
}

export function expectedResult(pr: PullRequest): ExpectedResult {
  const lenient = new Reading(pr, false);
  const mayPass = lenient.passes();
  return { mayPass, mustPass: mayPass && new Reading(pr, true).passes(), refusals: lenient.refusals };
}

/** So many approvals from the people in `sets`, and one from each set. Null stands for anyone with write access. */
interface Need {
  why: string;
  approvals: number;
  names: string[];
  sets: (string[] | null)[];
  unreadable: boolean;
}

const upTo = (recipe) => RECIPES.slice(0, RECIPES.indexOf(recipe) + 1);
const highest = (recipes) => RECIPES.findLast((recipe) => recipes.includes(recipe));
const isIn = (set, login) => set === null || set.includes(login);

/** Enough of globs for the patterns that the histories use. The last pattern that matches decides. */
function matches(patterns: string[], name: string) {
  const last = patterns.findLast((pattern) => name.startsWith(pattern.replace(/^!|\*+$/g, "")));
  return last !== undefined && !last.startsWith("!");
}

class Reading {
  readonly refusals = new Set<string>();
  readonly world: Repository;
  readonly people: Involvement;
  readonly paths: string[];

  constructor(
    readonly pr: PullRequest,
    readonly strict: boolean,
  ) {
    this.world = pr.world as Repository;
    this.people = new Involvement(pr, strict);
    this.paths = pr.world.git.changedPaths(pr.baseTip, pr.head);
  }

  /** Records a reason and returns false, so that it can end a condition. */
  refuse(why) {
    this.refusals.add(why);
    return false;
  }

  passes() {
    const { pr, people } = this;
    const byDiff = this.paths.map((path) => RISKY_FILES[path] ?? SETTINGS_FILES[path] ?? {});
    const labels = Object.keys(LABELS).filter((label) => this.labelCounts(label));
    const asks: Asks[] = [...byDiff, ...labels.map((label) => LABELS[label]), ...this.textAsks()];
    const diffRecipe = highest(["pair", ...byDiff.map(({ recipe }) => recipe)]);
    const recipes = RECIPES.filter((name) => name === diffRecipe || asks.some(({ recipe }) => recipe === name));
    const top = highest(recipes);

    const needs = [
      ...recipes.map((recipe) => this.recipeNeed(recipe, recipe === top ? "the recipe" : "a lower recipe")),
      ...this.world.settings.rules
        .filter(({ when }) => this.ruleMatches(when, asks, labels))
        .map(({ when, approvals = 1, approvers }) => {
          const why = `a rule on ${Object.keys(when)[0] ?? "everything"}`;
          if (!approvers) return this.need(why, approvals, this.approversOf(diffRecipe));
          return this.need(why, approvals, approvers, when.paths);
        }),
    ];

    const latest = [...new Map(pr.reviews.map((review) => [review.by, review])).values()];
    const approvedBy = this.approvals(latest);
    const unmet = needs.filter((need) => !this.isMet(need, approvedBy) && !this.isRepaired(need, approvedBy));
    if (unmet.length > 0) return false;
    if (pr.draft) return this.refuse("draft");
    if (this.world.settings.block_labels.some((label) => this.labelCounts(label, true))) return this.refuse("held");

    const objectors = latest.filter(({ by, state }) => state === "changes_requested" && people.isWriter(by));
    const objects = ({ sets, unreadable }: Need) =>
      objectors.some(({ by }) => (unreadable && this.strict) || sets.some((set) => isIn(set, by)));
    if (needs.some(objects)) return this.refuse("changes requested");
    if (this.strict && this.changesOnlySettings() && objectors.some(({ by }) => by === admin)) return false;
    return (
      !upTo(top).some((recipe) => objects(this.recipeNeed(recipe))) ||
      this.refuse("changes requested under a lower recipe")
    );
  }

  /** The writers who approved, or vouched for, the content that is there now. */
  approvals(latest) {
    const { pr, people } = this;
    const attestations = latest.filter(
      ({ state }) => state === "approved" || (state === "dismissed" && this.refuse("dismissed")),
    );
    const voucher = pr.happened.findLast(({ kind, label }) => kind === "labeled" && label === "swarm:vouch")?.by;
    if (this.world.settings.mutual_review && pr.labels.has("swarm:vouch") && voucher === pr.author) {
      attestations.push({ by: voucher, saw: pr.vouchedDiff });
    }
    return attestations
      .filter(({ by }) => people.isWriter(by) || this.refuse("no write access"))
      .filter((one) => (people.same(one.saw, pr.diff) && !people.isAmbiguous(one)) || this.refuse("other content"))
      .map(({ by }) => by);
  }

  isMet({ why, approvals, sets, unreadable }: Need, approvedBy, withExtra = true) {
    const { people } = this;
    const { mutual_review, requester_may_approve } = this.world.settings;
    if (unreadable) return this.refuse("approvers unknown");
    const named = approvedBy.filter((by) => sets.some((set) => isIn(set, by)) || this.refuse("not an approver"));
    const areEnough = (logins, count) =>
      logins.length >= count &&
      (sets.every((set) => logins.some((by) => isIn(set, by))) || this.refuse("a set of code owners"));

    const isCovered = (pieces) => {
      const others = named.filter((by) =>
        pieces.every((piece) => !piece.contributors.includes(by) || this.refuse(piece.why)),
      );
      if (!areEnough(others, approvals)) return this.refuse(`too few for ${why}`);
      if (!withExtra || areEnough(others, approvals + 1)) return true;
      if (people.hasHiddenHistory()) return this.refuse("hidden history");
      const mayHaveOrdered = others.some((by) => !requester_may_approve.includes(by));
      return !(mayHaveOrdered && people.hasUnorderedWork()) || this.refuse("nobody ordered it");
    };
    return mutual_review ? people.pieces.every((piece) => isCovered([piece])) : isCovered(people.pieces);
  }

  changesOnlySettings() {
    return this.paths.length > 0 && this.paths.every((path) => path in SETTINGS_FILES);
  }

  /** In a change to the settings alone, an admin stands in for approvers who cannot approve. */
  isRepaired(need: Need, approvedBy) {
    const { pr, people } = this;
    if (!this.changesOnlySettings()) return false;
    const admins = { why: "a repair", approvals: 1, names: [], sets: [[...this.world.admins]], unreadable: false };
    const others = [...this.world.writers].filter(
      (login) => people.isWriter(login) && login !== pr.author && need.sets.some((set) => isIn(set, login)),
    );
    const atFault =
      need.unreadable ||
      others.length < need.approvals ||
      need.sets.some((set) => !others.some((login) => isIn(set, login))) ||
      need.names.some((name) => name !== "codeowners" && !name.includes("/") && !people.isWriter(name));
    // Where they are too few only for the extra approval, the admin stands in for that one alone.
    const lacksOnlyExtra = others.length === need.approvals && this.isMet(need, approvedBy, false);
    return (atFault || lacksOnlyExtra) && this.isMet(admins, approvedBy);
  }

  approversOf(recipe) {
    return upTo(recipe).reduce((lower, name) => this.world.settings.approvers[name] ?? lower, []);
  }

  recipeNeed(recipe, why = ""): Need {
    const approvals = Math.max(...upTo(recipe).map((name) => this.world.settings.approvals[name] ?? 1));
    return this.need(why, approvals, this.approversOf(recipe));
  }

  need(why, approvals, names: string[], patterns = ["**"]): Need {
    const { owners, teams } = this.world;
    const listed = names.filter((name) => name !== "codeowners");
    const usesOwners = listed.length < names.length;
    const owned = (usesOwners ? this.paths.filter((path) => matches(patterns, path)) : []).flatMap((path) => {
      const line = owners?.findLast(([folder]) => path.startsWith(folder));
      return line ? [[...line[1], ...listed]] : [];
    });
    const lists = owned.length > 0 ? owned : [listed];
    return {
      why,
      approvals,
      names,
      sets: lists.map((list) => (list.length > 0 ? list.flatMap((name) => teams[name] ?? [name]) : null)),
      unreadable: (usesOwners && !owners) || lists.flat().some((name) => name.includes("/") && !teams[name]),
    };
  }

  ruleMatches(when, asks: Asks[], labels) {
    const { people } = this;
    const conditions = {
      paths: (patterns) => this.paths.some((path) => matches(patterns, path)),
      base: (patterns) => matches(patterns, this.pr.base),
      signals: (signals) => asks.some(({ signal }) => signals.includes(signal)),
      labels: (names) => names.some((name) => labels.includes(name)),
      authors: (names) =>
        names.flatMap((name) => this.world.teams[name] ?? [name]).some((login) => people.tookPart(login)) ||
        people.hasHiddenHistory() ||
        (people.hasUnorderedWork() && !names.every(isBot)),
    };
    return Object.entries(when).every(([key, items]) => conditions[key](items));
  }

  /** A label counts until an independent writer takes it off. Anyone may take back their own hold. */
  labelCounts(name, isHold = false) {
    const setters = new Set();
    for (const { kind, by, label } of this.pr.happened) {
      if (label !== name) continue;
      if (kind === "labeled") setters.add(by);
      else if (this.people.isIndependentWriter(by)) setters.clear();
      else if (isHold) setters.delete(by);
    }
    if (setters.size > 0 && !this.pr.labels.has(name)) this.refuse(isHold ? "hold kept" : "label kept");
    return setters.size > 0;
  }

  textAsks(): Asks[] {
    const { pr } = this;
    const renames = pr.happened.filter(({ kind }) => kind === "renamed");
    const titles = [{ by: pr.author, to: renames[0]?.from ?? pr.title }, ...renames];
    const descriptions = pr.descriptions.map(({ by, text, said }) => ({
      by,
      asks: DESCRIPTIONS[text ?? said] ?? {},
      deleted: text === null,
    }));
    // A title counts only where more than docs or tests change.
    const titleCounts = this.strict || this.paths.some((path) => !(path in SETTINGS_FILES));
    return [
      ...(titleCounts
        ? this.stillAsked(
            "title kept",
            titles.map(({ by, to }) => ({ by, asks: TITLES[to] ?? {} })),
          )
        : []),
      ...this.stillAsked("description kept", descriptions),
    ];
  }

  /** What a text once asked for counts until an independent writer's own edit takes it out. */
  stillAsked(why, versions): Asks[] {
    const standing = new Set<Asks>();
    let before: (typeof versions)[0];
    for (const version of versions) {
      // Nobody can tell any more what the edit after a deleted version took out.
      const isKnown = !(this.strict && before?.deleted);
      if (before && isKnown && this.people.isIndependentWriter(version.by)) standing.delete(before.asks);
      if (version.asks.recipe) standing.add(version.asks);
      if (version.deleted && this.strict) standing.add(DESCRIPTIONS["BREAKING CHANGE: yes"]);
      before = version;
    }
    if ([...standing].some((asks) => asks !== before.asks)) this.refuse(why);
    return [...standing];
  }
}
