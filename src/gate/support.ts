import { isBot, isPerson } from "../config/accounts.ts";
import { normalizeLabel } from "../config/labels.ts";
import type { Login } from "../primitives.ts";
import type { Circle } from "./approvers.ts";
import { type Word, whyLapsed } from "./content.ts";
import type { Review } from "./facts.ts";
import { type Case, type Involvement, involvementOf } from "./involvement.ts";
import type { Approval } from "./verdict.ts";

/** A person whose word on this content stands. Their own `parts` of the work are not covered by it. */
export interface Supporter extends Involvement {
  readonly login: Login;
}

export interface Support {
  readonly approvals: readonly Approval[];
  readonly supporters: readonly Supporter[];
  /** Eligible people whose request for changes stands. */
  readonly objectors: readonly Login[];
}

/** Weighs every review, and the author's vouch. Those in `mayObject` can block even if they cannot approve. */
export function supportOf(context: Case, circles: readonly Circle[], mayObject: readonly Circle[]): Support {
  const { facts, gate, history } = context;
  const { pull, lookup } = facts;
  const approvals: Approval[] = [];
  const supporters: Supporter[] = [];

  const whyIneligible = (login: Login, among = circles): string | null => {
    if (isBot(login)) return "is a bot";
    if (!isPerson(login, gate)) return "is listed in `machine_users`";
    if (!lookup.canWrite(login)) return "has no write access";
    return among.some((circle) => circle.includes(login)) ? null : "is not among the approvers";
  };

  const weigh = (by: Login | null, word: Word, verb: string): Approval => {
    const refuse = (reason: string): Approval => ({ by, counted: false, reason });
    if (by === null) return refuse("the account was deleted");
    const ineligible = whyIneligible(by);
    if (ineligible) return refuse(ineligible);
    const involvement = involvementOf(context, by);
    const [part] = involvement.parts;
    if (part && !gate.mutual_review) return refuse(part.reason);
    const lapsed = whyLapsed(facts, history, word);
    if (lapsed) return refuse(`${verb}, but ${lapsed}`);
    supporters.push({ login: by, ...involvement });
    if (part) return { by, counted: true, reason: `${verb}; ${part.reason}, so it covers only the others' work` };
    return {
      by,
      counted: true,
      reason: involvement.excused ? `${verb} what they ordered` : `${verb} this content, and is independent`,
    };
  };

  // Only a person's last review stands, so a dismissal never revives an earlier approval.
  const latest = new Map(pull.reviews.map((review) => [review.by, review]));
  const stands = (review: Review): boolean => review.by === null || latest.get(review.by) === review;
  for (const review of pull.reviews) {
    const { by, state } = review;
    if (state === "dismissed") approvals.push({ by, counted: false, reason: "the review was dismissed" });
    if (state !== "approved") continue;
    approvals.push(
      stands(review) ? weigh(by, review, "approved") : { by, counted: false, reason: "replaced by their later review" },
    );
  }

  const vouch = pull.events.findLast((event) => event.kind === "labeled" && isVouch(event.label));
  if (vouch && pull.labels.some(isVouch)) {
    const { by, at } = vouch;
    if (!gate.mutual_review) approvals.push({ by, counted: false, reason: "`swarm:vouch` needs `gate.mutual_review`" });
    else if (by !== pull.author)
      approvals.push({ by, counted: false, reason: "only the author can set `swarm:vouch`" });
    else approvals.push(weigh(by, { at }, "vouched"));
  }

  const objectors = [...latest.values()].flatMap(({ by, state }) =>
    state === "changes_requested" && by !== null && !whyIneligible(by, [...circles, ...mayObject]) ? [by] : [],
  );
  return { approvals, supporters, objectors };
}

function isVouch(label: string): boolean {
  return normalizeLabel(label) === "swarm:vouch";
}
