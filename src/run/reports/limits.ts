import type { TestResult } from "./test-result.ts";

const MAX_ID = 500;
const MAX_MESSAGE = 2_000;
/** About 60,000 tests with ids of usual length. */
const MAX_HELD = 20_000_000;
/** What an entry costs beyond its text, so that tiny entries add up too. */
const ENTRY_COST = 170;
const MAX_ALL_MESSAGES = 2_000_000;

/** A report that is malformed or past a limit. The message continues "The test report cannot be read: ". */
export class ReportError extends Error {}

/** Copies the text, because V8 keeps the whole of a long string alive for the sake of a slice. */
const copyStart = (text: string, length: number): string => Buffer.from(text.slice(0, length)).toString();

/** Counts the names that a parser holds on to. */
export class NameLimit {
  #held = 0;

  /** @throws ReportError once there are too many. */
  keep(name: string, cost = ENTRY_COST): string {
    const kept = copyStart(name, MAX_ID);
    this.#held += kept.length + cost;
    if (this.#held > MAX_HELD) throw new ReportError("it has too many tests");
    return kept;
  }
}

/** Gathers what each test prints. Text past the limits is dropped, since no result depends on it. */
export class Messages {
  readonly #texts = new Map<string, string>();
  #held = 0;

  add(key: string, text: string): void {
    const before = this.#texts.get(key) ?? "";
    if (text === "" || before.length >= MAX_MESSAGE || this.#held > MAX_ALL_MESSAGES) return;
    const after = copyStart(before + text, MAX_MESSAGE);
    this.#held += after.length - before.length + (before === "" ? key.length + ENTRY_COST : 0);
    this.#texts.set(before === "" ? copyStart(key, key.length) : key, after);
  }

  take(key: string): string {
    const text = this.#texts.get(key) ?? "";
    if (this.#texts.delete(key)) this.#held -= text.length + key.length + ENTRY_COST;
    return text;
  }
}

/** The results of one command, with bounded texts and unique ids. */
export class ResultList {
  readonly results: TestResult[] = [];
  /** For each id that is taken, the last counter that a repeat of it got. */
  readonly #counters = new Map<string, number>();
  readonly #names = new NameLimit();
  readonly #root: string;
  #messageLength = 0;

  /** `root` is the worktree's path, which differs between runs and so is taken out of ids. */
  constructor(root: string) {
    this.#root = root;
  }

  add({ id, name, file, status, message, wholeFile }: TestResult): void {
    const unique = this.#unique(this.#names.keep(id.replaceAll(this.#root, ".")));
    const result: TestResult = { id: unique, name: this.#names.keep(name, 0), status };
    if (file !== undefined) result.file = this.#names.keep(file, 0);
    if (status === "failed" && message?.trim() && this.#messageLength < MAX_ALL_MESSAGES) {
      result.message = copyStart(message.trim(), MAX_MESSAGE);
      this.#messageLength += result.message.length;
    }
    if (wholeFile) result.wholeFile = true;
    this.results.push(result);
  }

  #unique(id: string): string {
    let counter = this.#counters.get(id) ?? 1;
    let unique = id;
    while (this.#counters.has(unique)) unique = `${id} (${++counter})`;
    this.#counters.set(unique, 1).set(id, counter);
    return unique;
  }
}
