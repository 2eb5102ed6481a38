import { allowEntry } from "../../config/hosts.ts";
import { REFUSAL_REASONS, type Refusal, type RefusalReason } from "../rules/network.ts";

const MAX_NAMED = 10;

const ADVICE: Readonly<Record<RefusalReason, string>> = {
  unlisted: "If the work needs such a host, and you trust it, add it to `run.network.allow`.",
  private_address:
    "The name is listed, but its address is private. If that is right, add the address to `run.network.allow` too.",
  model_provider:
    "Only an agent that holds its own credentials may reach a model provider, and only if `run.network.allow` lists it.",
  no_tls_name: "On port 443, a client must speak TLS and name the host. For other traffic, use another port.",
};

/** What the closed network refused, and what to change: a paragraph for each reason. Agents choose the hosts' names. */
export function refusalWords(refusals: readonly Refusal[]): string[] {
  return REFUSAL_REASONS.flatMap((reason) => {
    const hosts = [...new Set(refusals.filter((it) => it.reason === reason).map((it) => `\`${allowEntry(it)}\``))];
    const more = hosts.length > MAX_NAMED ? ", and more" : "";
    const named = hosts.slice(0, MAX_NAMED).join(", ");
    return hosts.length === 0 ? [] : [`The closed network refused ${named}${more}. ${ADVICE[reason]}`];
  });
}
