import { isolatedGit } from "../../run/workspace/isolated-git.ts";

const FETCH_DEPTH = 100;

/** The GitHub repository as a git remote. The token is passed in git's environment, never in a file or an argument. */
export class Remote {
  readonly #url: string;
  readonly #env: Readonly<Record<string, string>>;

  constructor(url: string, token: string, env: NodeJS.ProcessEnv) {
    this.#url = url;
    const network = Object.entries(env).filter(([name]) =>
      /^(?:(?:https?|all|no)_proxy|(?:git_)?ssl_\w+)$/i.test(name),
    );
    this.#env = {
      ...Object.fromEntries(network.map(([name, value = ""]) => [name, value])),
      GIT_TERMINAL_PROMPT: "0",
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "http.extraHeader",
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`,
    };
  }

  /** The tips of `name`, `name-2` and so on. */
  async branches(name: string): Promise<Map<string, string>> {
    const listing = await isolatedGit(
      ["ls-remote", "--heads", "--", this.#url, `refs/heads/${name}`, `refs/heads/${name}-*`],
      { env: this.#env },
    );
    const tips = [...listing.toString().matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(
      ([, oid = "", branch = ""]) => [branch, oid] as const,
    );
    return new Map(tips.filter(([branch]) => /^(?:-\d+)?$/.test(branch.slice(name.length))));
  }

  async fetch(gitDir: string, commits: readonly string[]): Promise<void> {
    const refs = [...new Set(commits)].map((commit) => `${commit}:refs/fetched/${commit}`);
    const options = ["--quiet", "--no-tags", `--depth=${FETCH_DEPTH}`];
    await isolatedGit([`--git-dir=${gitDir}`, "fetch", ...options, "--", this.#url, ...refs], { env: this.#env });
  }

  /** Never forced, so nobody's commits can be lost. */
  async push(gitDir: string, commit: string, branch: string): Promise<void> {
    await isolatedGit([`--git-dir=${gitDir}`, "push", "--quiet", "--", this.#url, `${commit}:refs/heads/${branch}`], {
      env: this.#env,
    });
  }
}
