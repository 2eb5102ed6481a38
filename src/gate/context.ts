import type { GateConfig } from "../config/schema.ts";
import type { Facts } from "./facts.ts";
import type { Delegations } from "./history/delegations.ts";
import type { PushLog } from "./history/push-log.ts";

/** What every rule is given: the facts, and what `judge` has worked out from them once. */
export interface EvalContext {
  readonly facts: Facts;
  readonly gate: GateConfig;
  readonly pushLog: PushLog;
  readonly delegations: Delegations;
}
