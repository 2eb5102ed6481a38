export type Account = { id: number; login: string; type: "User" | "Bot" | "Organization"; deleted: boolean };

const EMAIL_DOMAIN = "@users.noreply.github.com";

export const GHOST: Account = { id: 10137, login: "ghost", type: "User", deleted: false };

export const emailOf = ({ login }: Account): string => login + EMAIL_DOMAIN;

/** An account is created the first time that a test names it. */
export class Accounts {
  readonly #byLogin = new Map<string, Account>();
  #lastId = 100_000;

  named(login: string, type: Account["type"] = login.endsWith("[bot]") ? "Bot" : "User"): Account {
    const account = this.find(login) ?? { id: ++this.#lastId, login, type, deleted: false };
    this.#byLogin.set(login.toLowerCase(), account);
    return account;
  }

  find(login: string): Account | undefined {
    return this.#byLogin.get(login.toLowerCase());
  }

  withEmail(email: string): Account | undefined {
    return email.endsWith(EMAIL_DOMAIN) ? this.find(email.slice(0, -EMAIL_DOMAIN.length)) : undefined;
  }

  /** Frees the login: a test that names it later gets a new account, with a new id. */
  delete(login: string): void {
    this.named(login).deleted = true;
    this.#byLogin.delete(login.toLowerCase());
  }
}
