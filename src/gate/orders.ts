import { isListed, isPerson } from "../config/accounts.ts";
import { globMatcher } from "../config/globs.ts";
import type { GateConfig } from "../config/schema.ts";
import type { Login, Time } from "../primitives.ts";
import { isCleanPush } from "./clean-push.ts";
import type { Facts } from "./facts.ts";
import type { HeadPush, History } from "./history.ts";
import { swarmOrders } from "./swarm-orders.ts";
import { vendorOrders } from "./vendor-orders.ts";

/** A requester giving an agent work. It always excludes them. */
export interface Order {
  readonly by: Login;
  readonly how: string;
  readonly agent: Login;
  /**
   * When the agent's work is put down to this order. Work in the order's own second may have come first. Null for
   * evidence that someone could have arranged.
   */
  readonly explains: { readonly after: Time; readonly until: Time } | null;
}

export interface Orders {
  readonly all: readonly Order[];
  /** Bots that opened or pushed to the pull request on nobody's known order. */
  readonly unexplained: readonly Login[];
}

interface Act {
  readonly by: Login;
  readonly at: Time;
  readonly push?: HeadPush;
}

export function ordersOf(facts: Facts, gate: GateConfig, history: History): Orders {
  const { pull, lookup, self } = facts;
  const acts = [{ by: pull.author, at: pull.openedAt }, ...history.pushes.map((push) => ({ ...push, push }))]
    .flatMap(({ by, ...act }): Act[] => (by === null || isPerson(by, gate) ? [] : [{ ...act, by }]))
    .filter((act) => !isTrusted(facts, gate, act));
  const bots = [...new Set(acts.map((act) => act.by))];
  const isWork = ({ push }: Act): boolean => push === undefined || !isCleanPush(facts, history, push);

  // Asking a bot for a clean "Update branch" orders no change.
  const vendors = bots.filter((bot) => bot !== self && acts.some((act) => act.by === bot && isWork(act)));
  const all = [...swarmOrders(facts, gate), ...vendors.flatMap((agent) => vendorOrders(facts, gate, agent))];

  const isExplained = ({ by, at }: Act): boolean =>
    all.some(
      ({ agent, explains, by: requester }) =>
        agent === by && explains !== null && explains.after < at && at <= explains.until && lookup.canWrite(requester),
    );
  const unexplained = bots.filter((bot) => acts.some((act) => act.by === bot && !isExplained(act) && isWork(act)));
  return { all, unexplained };
}

function isTrusted({ pull, lookup }: Facts, gate: GateConfig, { by, push }: Act): boolean {
  return gate.trusted_bots.some(({ login, paths }) => {
    if (!isListed(by, [login, `${login}[bot]`])) return false;
    // Opening a pull request changes no path; the pushes are judged one by one.
    if (paths === undefined || push === undefined) return true;
    const from = push.forced || push.before === null ? pull.baseTip : push.before;
    const matches = globMatcher(paths);
    return lookup.changedPaths(from, push.after)?.every((path) => matches(path)) ?? false;
  });
}
