import type { ApiRequest, Reply } from "../http/exchange.ts";
import { Refusal } from "../model/refusal.ts";
import type { World } from "../model/world.ts";
import { actionRoutes } from "./action-routes.ts";
import { appRoutes } from "./app-routes.ts";
import { checkRoutes } from "./check-routes.ts";
import { gitRoutes } from "./git-routes.ts";
import { gitWriteRoutes } from "./git-write-routes.ts";
import { issueRoutes } from "./issue-routes.ts";
import { bodyErrors, describeErrors, parameterErrors, replyErrors } from "./openapi.ts";
import { peopleRoutes } from "./people-routes.ts";
import { pullRoutes } from "./pull-routes.ts";
import { pullWriteRoutes } from "./pull-write-routes.ts";
import { settingsRoutes } from "./settings-routes.ts";

const ROUTES = [
  ...actionRoutes,
  ...appRoutes,
  ...checkRoutes,
  ...gitRoutes,
  ...gitWriteRoutes,
  ...issueRoutes,
  ...peopleRoutes,
  ...pullRoutes,
  ...pullWriteRoutes,
  ...settingsRoutes,
].map((route) => {
  const source = route.name.replace(
    /\{(\w+)\}/g,
    (_, name) => `(?<${name}>${/^(ref|basehead)$/.test(name) ? "." : "[^/]"}+)`,
  );
  return { ...route, pattern: new RegExp(`^${source}$`) };
});

export function answerRest(world: World, request: ApiRequest): Reply {
  const line = `${request.method} ${request.path}`;
  const route = ROUTES.find(({ pattern }) => pattern.test(line));
  if (!route) throw new Error("this route is not implemented");
  const groups = Object.entries(route.pattern.exec(line)?.groups ?? {});
  const params = Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)]));

  const errors = [
    ...parameterErrors(route.name, { ...request.query, ...params }),
    ...bodyErrors(route.name, request.body),
  ];
  if (errors.length > 0) {
    const message = `Invalid request: ${describeErrors(errors)}`;
    // The gate fails closed, which would hide a malformed request, so such a request fails the test file.
    // A value that is merely too long does not, because some tests exceed GitHub's limits on purpose.
    if (!errors.some(({ keyword }) => keyword === "maxLength" || keyword === "maxItems")) {
      world.problems.push(`${line}: ${message}`);
    }
    throw new Refusal(422, message);
  }
  const ignored = Object.keys(request.query).find((name) => !route.query?.includes(name));
  if (ignored) throw new Error(`the parameter ${ignored} is not implemented`);
  if (/\.(diff|patch|raw|html)\b/.test(request.headers.accept ?? ""))
    throw new Error("this media type is not implemented");

  const reply = route.answer({ ...request, world, param: (name) => String(params[name]) });
  const replyProblems = replyErrors(route.name, reply.status, reply.body);
  if (replyProblems.length > 0) throw new Error(`the reply breaks GitHub's schema: ${describeErrors(replyProblems)}`);
  return reply;
}
