import { CONFIG_PATHS, defaultConfig } from "../config/config.ts";
import { ANYONE, adminCircle, type Circle, resolveApprovers, unusableApprovers } from "./approvers.ts";
import type { Facts } from "./facts.ts";
import { historyOf } from "./history.ts";
import type { Case } from "./involvement.ts";
import { ordersOf } from "./orders.ts";
import { doubtsOf, requirementOf } from "./requirement.ts";
import { shortfallOf } from "./shortfall.ts";
import { supportOf } from "./support.ts";
import { type Verdict, verdict } from "./verdict.ts";
import { waysOut } from "./ways-out.ts";
import { named } from "./wording.ts";

const REPAIR =
  "Repair the config in a pull request that changes nothing else. An independent admin can approve that one.";

/** The gate's verdict on one pull request. */
export function judge(facts: Facts): Verdict {
  const { config, paths, pathsHidden, lookup } = facts;
  const configPaths = paths.filter((path) => CONFIG_PATHS.includes(path));
  const onlyConfig = configPaths.length > 0 && configPaths.length === paths.length && !pathsHidden;

  if (!config.ok && !onlyConfig) {
    return verdict("failure", "The config on the default branch is broken", {
      problems: config.problems,
      next: [REPAIR],
    });
  }
  const problems = configPaths.length > 0 || pathsHidden ? lookup.proposedConfigProblems() : [];
  if (problems.length > 0) {
    const next = ["Fix the config in this pull request. `swarmgate validate` checks it locally."];
    return verdict("failure", "This pull request leaves the config broken", { problems, next });
  }

  const gate = config.ok
    ? config.value.gate
    : { ...defaultConfig().gate, machine_users: [...facts.inheritedMachineUsers] };
  const history = historyOf(facts);
  const context: Case = { facts, gate, history, orders: ordersOf(facts, gate, history) };
  // Where it is unknown who the approvers are, any writer may be one, and so may object.
  const byAdmin = (why: readonly string[], mayObject: readonly Circle[] = [ANYONE]): Verdict =>
    count(
      context,
      1,
      [adminCircle(facts, "an admin")],
      [...why, "Until that is repaired, a change to the config alone passes with an independent admin's approval."],
      mayObject,
    );
  if (!config.ok) return byAdmin(["The config on the default branch is broken."]);

  const { approvals, approvers, notes } = requirementOf(context);
  const { circles, unresolved } = resolveApprovers(facts, approvers);
  if (unresolved.length > 0) {
    if (onlyConfig) return byAdmin(unresolved);
    return verdict("failure", `The approvers cannot be resolved. ${unresolved[0]}`, { next: [...unresolved, REPAIR] });
  }
  const usual = count(context, approvals, circles, notes);
  const unusable = usual.state === "pending" && onlyConfig ? unusableApprovers(facts, approvers, circles) : [];
  return unusable.length > 0 ? byAdmin(unusable, circles) : usual;
}

function count(
  context: Case,
  asked: number,
  circles: readonly Circle[],
  why: readonly string[],
  mayObject = circles,
): Verdict {
  const doubts = doubtsOf(context);
  const needed = asked + Math.min(doubts.length, 1);
  const support = supportOf(context, circles, mayObject);
  const { approvals, supporters, objectors } = support;
  const shortfall = shortfallOf(supporters, needed, circles);

  const exceptions = [
    ...(supporters.some(({ excused }) => excused) ? ["requester_may_approve"] : []),
    ...(supporters.some(({ parts }) => parts.length > 0) ? ["mutual_review"] : []),
  ];
  const notes = [
    ...why,
    ...(doubts.length > 0 ? [`One more approval is needed, because ${doubts.join(", and ")}.`] : []),
    ...exceptions.map((key) => `An approval counts only because of \`gate.${key}\`.`),
  ];
  const next = [
    ...(objectors.length > 0 ? [`${named(objectors)} must approve, or the request for changes be dismissed.`] : []),
    ...(context.facts.pull.draft ? ["Mark the pull request as ready for review."] : []),
    ...(shortfall.missing > 0 ? waysOut(context, support, shortfall, circles) : []),
  ];
  const details = { approvals, notes, next };

  if (objectors.length > 0) return verdict("failure", `Changes requested by ${named(objectors)}`, details);
  if (context.facts.pull.draft) return verdict("pending", "This pull request is a draft", details);
  if (shortfall.missing > 0) {
    const { missing, silent } = shortfall;
    const what = `${missing}${supporters.length > 0 ? " more" : ""} independent approval${missing > 1 ? "s" : ""}`;
    return verdict("pending", `Needs ${what} from ${(silent[0] ?? circles[0])?.description}`, details);
  }
  const using = exceptions.length > 0 ? ` under ${named(exceptions)}` : "";
  return verdict("success", `Approved by ${named(supporters.map(({ login }) => login))}${using}`, details);
}
