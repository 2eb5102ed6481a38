import type { LogPage, Push } from "../gate/facts.ts";
import type { Time } from "../primitives.ts";
import { readActivity } from "./activity.ts";
import type { Page, Repo } from "./repo.ts";

const PAGE_SIZE = 100;

/** A branch's activity log, newest first. It is read only as far back as asked for, and each page only once. */
export class BranchLog {
  readonly #readFirstPage: () => Promise<Page<Push[]> | null>;
  #pushes: Push[] = [];
  #readNextPage: (() => Promise<Page<Push[]> | null>) | undefined;
  #hidden = false;

  constructor(repo: Repo, branch: string) {
    this.#readFirstPage = () => readActivity(repo, branch);
    this.#readNextPage = this.#readFirstPage;
  }

  /** All pushes since `time` and, if there is one, at least one from before. Null if the token may not see them. */
  async backTo(time: Time): Promise<readonly Push[] | null> {
    await this.#readUntil(() => (this.#pushes.at(-1)?.at ?? time) < time);
    return this.#hidden ? null : this.#pushes;
  }

  /** A page of the log as it was when its newest entry was the first that `isNewest` accepts. */
  async pageFrom(isNewest: (push: Push) => boolean, page: number): Promise<LogPage | null> {
    const earlier = (): Push[] => {
      const start = this.#pushes.findIndex(isNewest);
      return start < 0 ? [] : this.#pushes.slice(start);
    };
    const end = (page + 1) * PAGE_SIZE;
    await this.#readUntil(() => earlier().length >= end);
    if (this.#hidden) return null;
    const pushes = earlier();
    return { pushes: pushes.slice(page * PAGE_SIZE, end), last: !this.#readNextPage && pushes.length <= end };
  }

  async #readUntil(isEnough: () => boolean): Promise<void> {
    try {
      while (this.#readNextPage && !isEnough()) {
        const page = await this.#readNextPage();
        this.#hidden = page === null;
        this.#pushes.push(...(page?.items ?? []));
        this.#readNextPage = page?.next;
      }
    } catch (error) {
      // A page that failed cannot be asked for again, so the next reader starts from the top.
      this.#pushes = [];
      this.#readNextPage = this.#readFirstPage;
      throw error;
    }
  }
}
