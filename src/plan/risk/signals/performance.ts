import { anyOf, type Indicator, matchIndicators } from "../indicators.ts";
import type { SignalRule } from "../signal-rule.ts";

const INDICATORS: readonly Indicator[] = [
  {
    reason: "changes how queries load related rows",
    words: anyOf(
      "select related|prefetch related|eager load\\w*|joinedload|selectinload|bulk (?:create|update|insert)|find in batches",
    ),
  },
  {
    reason: "changes locking or concurrency",
    words: anyOf(
      "mutex|rw ?(?:lock|mutex)|semaphore|wait group|thread pool|worker pool|executor service|dispatch queue|synchronized|go func",
    ),
    minShare: 0.05,
  },
  { reason: "changes caching", words: anyOf("cached?|caches|caching|memoi[sz]\\w+|lru"), minShare: 0.15 },
  {
    reason: "changes pooling or batching",
    words: anyOf("(?:pool|batch) size|connection pool|max (?:open|idle) conns"),
    minShare: 0.05,
  },
  {
    reason: "changes a benchmark",
    kinds: ["source", "test"],
    path: /(?:^|\/)bench(?:es|marks?)?\/|[._]bench\.\w{1,4}$/i,
  },
];

export const performance: SignalRule = {
  name: "Performance",
  points: 5,
  routing: { concept: "performance" },
  find: (files) => matchIndicators(files, INDICATORS),
  textPatterns: {
    reason: "is described as performance work",
    states: /^perf(?:\([^)]*\))?!?:|\b(?:speed up|memory leak|n\+1 quer\w+|improve performance)\b/i,
    suggests: anyOf("performance|latency|throughput|slow|scalability|caching|optimi[sz]e"),
  },
};
