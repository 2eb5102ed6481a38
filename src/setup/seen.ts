/** A fact that could not be read, with the reason. */
export class Unseen {
  readonly why: string;

  constructor(why: string) {
    this.why = why;
  }
}

export type Seen<T> = T | Unseen;
