interface Handoffs {
  readonly name: string;
  readonly consumes: readonly string[];
  readonly produces: readonly string[];
}

/** The roles that must finish, or be skipped, before this one starts. What nobody produces comes with the task. */
export function producersFor<T extends Handoffs>(role: T, roles: readonly T[]): T[] {
  return roles.filter((other) => other !== role && other.produces.some((name) => role.consumes.includes(name)));
}

/** Producers before their consumers, else as written. `stuck` holds the roles in a cycle, and those behind it. */
export function orderRoles<T extends Handoffs>(roles: readonly T[]): { ordered: T[]; stuck: T[] } {
  const waiting = new Map(roles.map((role) => [role, producersFor(role, roles)]));
  const ordered: T[] = [];
  for (;;) {
    const [next] = [...waiting].find(([, producers]) => !producers.some((role) => waiting.has(role))) ?? [];
    if (!next) return { ordered, stuck: [...waiting.keys()] };
    ordered.push(next);
    waiting.delete(next);
  }
}
