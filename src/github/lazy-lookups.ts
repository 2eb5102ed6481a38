class PendingLookup {
  readonly answered: Promise<void>;

  constructor(answered: Promise<void>) {
    this.answered = answered;
  }
}

/**
 * Lets pure, synchronous rules ask for facts that cost a request. A question without an answer yet ends the attempt;
 * once the answer is in, the rules run again from the start. So nothing is fetched that no rule asks for.
 */
export async function runWithLookups<T>(decide: () => T): Promise<T> {
  for (;;) {
    try {
      return decide();
    } catch (thrown) {
      if (!(thrown instanceof PendingLookup)) throw thrown;
      await thrown.answered;
    }
  }
}

/** A function that answers each question once. If `answer` is asynchronous, call it only inside `settle`. */
export function memoizeLookup<Question extends readonly unknown[], Answer>(
  answer: (...question: Question) => Answer | Promise<Answer>,
): (...question: Question) => Answer {
  const known = new Map<string, { readonly value: Answer }>();
  return (...question) => {
    const key = JSON.stringify(question);
    const found = known.get(key);
    if (found) return found.value;
    const value = answer(...question);
    if (value instanceof Promise)
      throw new PendingLookup(value.then((settled) => void known.set(key, { value: settled })));
    known.set(key, { value });
    return value;
  };
}
