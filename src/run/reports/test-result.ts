export interface TestResult {
  /**
   * Unique in a report, and the same in every run, such as "test/a.test.js > suite > name". A repeated id gets a
   * counter. The id of a file, suite or parent test, followed by " > ", starts the ids of the tests in it.
   */
  id: string;
  /** The test's own name as the source has it: without suite, class, module path, parameters or Go subtest. */
  name: string;
  /** From the repository's root. Left out unless the runner tells it, or it can be found for sure. */
  file?: string;
  /** Todo and expected failures count as skipped. */
  status: "passed" | "failed" | "skipped";
  /** The start of a failure's text. It is not redacted. */
  message?: string;
  /** Stands for a file or package, not one test: it failed to load or compile, or (node:test) declared no test. */
  wholeFile?: true;
}
