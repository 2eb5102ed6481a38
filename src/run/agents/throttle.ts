import type { AgentReply } from "./executor.ts";

const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 120_000;
/** A program that asks for a longer pause is started after this time all the same. */
const LONGEST_ASKED_PAUSE_MS = 3_600_000;
/** After a pause, one more agent may work for each such time in which the provider was not busy. */
const RECOVERY_MS = 60_000;

/**
 * Decides when the agents that share a model provider may start. When the provider is busy, all of them pause, for twice
 * as long each time, and half as many work at once afterwards.
 */
export class Throttle {
  #working = 0;
  /** How many may work at once at the end of the pause. */
  #limit = Infinity;
  #pausedUntil = 0;
  #nextPauseMs = FIRST_PAUSE_MS;
  /** Counts the pauses. Agents that started before the same pause met the same overload, which counts once. */
  #round = 0;
  #busyMessage: string | undefined;
  readonly #sleepers = new Set<() => void>();

  /** What the provider last said, unless it has served a turn since. */
  get busyMessage(): string | undefined {
    return this.#busyMessage;
  }

  /** The time until an agent may start, unless one that is at work ends sooner. Zero if it may start at once. */
  get waitMs(): number {
    const sincePause = performance.now() - this.#pausedUntil;
    if (sincePause < 0) return -sincePause;
    const limit = this.#limit + Math.floor(sincePause / RECOVERY_MS);
    return this.#working < limit ? 0 : RECOVERY_MS - (sincePause % RECOVERY_MS);
  }

  /** Resolves when `waitMs` has passed, an agent has ended, or the signal fires. The caller then looks again. */
  sleep(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", wake);
        this.#sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, signal.aborted ? 0 : Math.ceil(this.waitMs));
      signal.addEventListener("abort", wake);
      this.#sleepers.add(wake);
    });
  }

  /** Counts the agent as at work, and learns from its reply. */
  async track(agent: () => Promise<AgentReply>): Promise<AgentReply> {
    const round = this.#round;
    this.#working++;
    try {
      const reply = await agent();
      if ("fault" in reply && reply.fault === "busy") this.#slowDown(round, reply.message, reply.retryAfterSeconds);
      else if ("answer" in reply && round === this.#round) this.#speedUp();
      return reply;
    } finally {
      this.#working--;
      this.wakeAll();
    }
  }

  wakeAll(): void {
    for (const wake of this.#sleepers) wake();
  }

  #slowDown(round: number, message: string, askedSeconds = 0): void {
    let pauseMs = Math.min(askedSeconds * 1000, LONGEST_ASKED_PAUSE_MS);
    if (round === this.#round) {
      this.#round++;
      this.#limit = Math.max(1, Math.floor(this.#working / 2));
      pauseMs = Math.max(pauseMs, this.#nextPauseMs);
      this.#nextPauseMs = Math.min(2 * this.#nextPauseMs, LONGEST_PAUSE_MS);
    }
    this.#pausedUntil = Math.max(this.#pausedUntil, performance.now() + pauseMs);
    this.#busyMessage = message;
  }

  #speedUp(): void {
    this.#limit++;
    this.#nextPauseMs = FIRST_PAUSE_MS;
    this.#busyMessage = undefined;
  }
}
