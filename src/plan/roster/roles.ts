export const POLICIES = ["read-only", "writer", "reviewer-writer", "integrator"] as const;
export const DUTIES = ["document", "plan", "test", "build", "fix", "check", "integrate"] as const;

export type Policy = (typeof POLICIES)[number];
export type Duty = (typeof DUTIES)[number];

const CHECKED_WORK = /\b(review|refactor|harden|qa\b|feedback|finding|audit|validat)/;

/** For each policy, the duty that a name in a role's `produces` implies. The first match wins. */
const IMPLIED: Readonly<Record<Policy, { by: readonly [RegExp, Duty][]; otherwise: Duty }>> = {
  "read-only": {
    by: [
      [/\b(task-contract|tasks|plan)\b/, "plan"],
      [CHECKED_WORK, "check"],
    ],
    otherwise: "document",
  },
  writer: {
    by: [
      [/^commit$/, "build"],
      [CHECKED_WORK, "check"],
      [/\btests?\b/, "test"],
      [/\bfix/, "fix"],
    ],
    otherwise: "build",
  },
  "reviewer-writer": { by: [], otherwise: "check" },
  integrator: { by: [], otherwise: "integrate" },
};

/** A role's duty: as stated, or as its policy and what it produces imply. */
export function dutyOf(role: { duty?: Duty | undefined; policy: Policy; produces: readonly string[] }): Duty {
  const { by, otherwise } = IMPLIED[role.policy];
  return role.duty ?? by.find(([pattern]) => role.produces.some((name) => pattern.test(name)))?.[1] ?? otherwise;
}

export function isChecking(duty: Duty): boolean {
  return duty === "check" || duty === "integrate";
}

interface Handoffs {
  readonly name: string;
  readonly consumes: readonly string[];
  readonly produces: readonly string[];
}

/**
 * The roles that must finish, or be skipped, before this one starts. An input that no role produces is given at the
 * start of the run.
 */
export function producerRoles<T extends Handoffs>(role: T, roles: readonly T[]): T[] {
  return roles.filter((other) => other !== role && other.produces.some((name) => role.consumes.includes(name)));
}

/**
 * Sorts producers before their consumers, and otherwise keeps the order. `stuck` has the roles that are in a cycle or
 * wait for one.
 */
export function orderRoles<T extends Handoffs>(roles: readonly T[]): { ordered: T[]; stuck: T[] } {
  const waiting = new Map(roles.map((role) => [role, producerRoles(role, roles)]));
  const ordered: T[] = [];
  for (;;) {
    const [next] = [...waiting].find(([, producers]) => !producers.some((role) => waiting.has(role))) ?? [];
    if (!next) return { ordered, stuck: [...waiting.keys()] };
    ordered.push(next);
    waiting.delete(next);
  }
}
