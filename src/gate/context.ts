import { defaultConfig } from "../config/config.ts";
import type { GateConfig } from "../config/schema.ts";
import type { Facts } from "./facts.ts";
import { type Delegations, findDelegations } from "./history/delegations.ts";
import { type PushLog, readPushLog } from "./history/push-log.ts";

/** What every rule is given: the facts, and what `judge` has worked out from them once. */
export interface EvalContext {
  readonly facts: Facts;
  readonly gate: GateConfig;
  readonly pushLog: PushLog;
  readonly delegations: Delegations;
}

export function createContext(facts: Facts): EvalContext {
  const gate = facts.config.ok ? facts.config.value.gate : gateWhileBroken(facts);
  const pushLog = readPushLog(facts);
  return { facts, gate, pushLog, delegations: findDelegations(facts, gate, pushLog) };
}

/** A repository must not shed its organisation's rules by breaking its own config. */
function gateWhileBroken({ organisationGate }: Facts): GateConfig {
  const defaults = defaultConfig().gate;
  const { machine_users, block_labels, rules } = organisationGate ?? defaults;
  return { ...defaults, machine_users, block_labels, rules };
}
