/** Seeded choices, which are logged so that a failing history can be read. */
export class Random {
  readonly log: string[] = [];
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
    // Neighbouring seeds must not give related histories.
    this.#state = this.below(2 ** 32);
  }

  below(limit) {
    this.#state = (this.#state + 0x9e3779b9) >>> 0;
    const once = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return Math.floor((((twice ^ (twice >>> 16)) >>> 0) / 2 ** 32) * limit);
  }

  oneIn(n) {
    return this.below(n) === 0;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** Picks an item, and adds it to the log's last line. */
  noted(items) {
    const item = this.pick(items);
    this.log.push(`${this.log.pop()} [${item}]`);
    return item;
  }
}
