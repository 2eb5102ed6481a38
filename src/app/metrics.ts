import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

/** No label names a repository or a person, since anyone who can reach the webhook can read these. */
export class Metrics {
  readonly registry = new Registry();
  readonly #registers = [this.registry];

  readonly deliveries = new Counter({
    name: "swarmgate_deliveries_total",
    help: "Signed deliveries, by event.",
    labelNames: ["event"],
    registers: this.#registers,
  });
  readonly jobs = new Histogram({
    name: "swarmgate_job_duration_seconds",
    help: "Jobs and their time, by what they looked at and how they ended.",
    labelNames: ["kind", "ending"],
    buckets: [0.25, 0.5, 1, 2, 5, 15, 60],
    registers: this.#registers,
  });
  readonly verdicts = new Counter({
    name: "swarmgate_verdicts_total",
    help: "Pull requests judged, by verdict.",
    labelNames: ["state"],
    registers: this.#registers,
  });
  readonly queue = new Gauge({
    name: "swarmgate_queue_jobs",
    help: "Jobs that are waiting or active. With Redis, those of all replicas.",
    labelNames: ["state"],
    registers: this.#registers,
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }
}
