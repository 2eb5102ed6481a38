import type { TextVersion, TimelineEvent } from "../../../src/gate/facts.ts";
import type { World } from "./world.ts";

/** An issue, or the conversation of a pull request. */
export class Thread {
  /** What GitHub shows. */
  events: TimelineEvent[] = [];
  /** What happened, deleted comments included. `step` orders events within one second. */
  readonly happened: (TimelineEvent & { step: number })[] = [];
  readonly labels = new Set<string>();
  readonly descriptions: TextVersion[] = [];
  title = "Change the app";
  hidden = false;

  constructor(
    readonly world: World,
    readonly number: number,
  ) {
    world.threads.set(number, this);
  }

  label(by, label) {
    this.labels.add(label);
    return this.record(by, { kind: "labeled", label });
  }

  unlabel(by, label) {
    this.labels.delete(label);
    return this.record(by, { kind: "unlabeled", label });
  }

  rename(by, to) {
    const from = this.title;
    this.title = to;
    return this.record(by, { kind: "renamed", from, to });
  }

  describe(by, text) {
    this.descriptions.push({ by, at: this.world.tick(), text });
    return this;
  }

  comment(by, body) {
    return this.record(by, { kind: "commented", body });
  }

  deleteLastComment(by) {
    const last = this.events.findLast(({ kind }) => kind === "commented");
    this.events = this.events.filter((event) => event !== last);
    return this.record(by, { kind: "comment_deleted" });
  }

  assign(by, agent) {
    return this.record(by, { kind: "assigned", agent });
  }

  startAgent(by, agent) {
    return this.record(by, { kind: "agent_started", agent });
  }

  reference(by, pull) {
    return this.record(by, { kind: "referenced", pull: pull.number });
  }

  protected record(by, what) {
    const event = { ...what, by, at: this.world.tick() };
    this.events.push(event);
    this.happened.push({ ...event, step: this.world.step });
    return this;
  }
}
