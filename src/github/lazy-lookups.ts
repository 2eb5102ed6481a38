/** Thrown by a lookup whose request is still under way. */
class PendingLookup {
  readonly done: Promise<void>;

  constructor(done: Promise<void>) {
    this.done = done;
  }
}

/**
 * Lets pure, synchronous rules look up facts that cost a request. A lookup that has no result yet throws, and when the
 * result arrives, `decide` runs again from the start. So nothing is fetched unless a rule asks for it.
 */
export async function runWithLookups<T>(decide: () => T): Promise<T> {
  for (;;) {
    try {
      return decide();
    } catch (thrown) {
      if (!(thrown instanceof PendingLookup)) throw thrown;
      await thrown.done;
    }
  }
}

/** Caches `lookup` by its arguments. If `lookup` is asynchronous, call the result only inside `runWithLookups`. */
export function memoizeLookup<Args extends readonly unknown[], Result>(
  lookup: (...args: Args) => Result | Promise<Result>,
): (...args: Args) => Result {
  const cache = new Map<string, { readonly value: Result }>();
  return (...args) => {
    const key = JSON.stringify(args);
    const found = cache.get(key);
    if (found) return found.value;
    const value = lookup(...args);
    if (value instanceof Promise)
      throw new PendingLookup(value.then((result) => void cache.set(key, { value: result })));
    cache.set(key, { value });
    return value;
  };
}
