import * as z from "zod";
import { unquoted } from "../../../config/commands/shell.ts";
import { LOWEST_FORWARDED_PORT } from "../../../config/network.ts";
import { catchInputError } from "../../../text/input-error.ts";
import { parseYaml } from "../../../text/yaml.ts";
import { sourcesOf } from "../join-commands.ts";
import { type CiCommand, holdsSecret, isShareable } from "./commands.ts";
import { isUnresolved } from "./expressions.ts";
import type { CiJob, CiService, Variables } from "./jobs.ts";

/** An entry of a job's `services`. */
export interface Service {
  readonly image: string;
  readonly env?: Variables;
  readonly ports: readonly string[];
  readonly options?: string;
}

export interface Services {
  readonly services: Readonly<Record<string, Service>>;
  /** The loopback ports that the sandbox must reach. */
  readonly ports: readonly number[];
  readonly source: string;
  readonly notCarried: readonly string[];
}

const USUAL_PORTS: readonly (readonly [RegExp, number])[] = [
  [/postgres|postgis|pgvector|timescale/, 5432],
  [/mysql|mariadb/, 3306],
  [/redis|valkey/, 6379],
  [/mongo/, 27017],
  [/memcached/, 11211],
  [/rabbitmq/, 5672],
  [/(elastic|open)search/, 9200],
  [/mssql/, 1433],
];

export const COMPOSE_FILE = /^(docker-)?compose[\w.-]*\.ya?ml$/;

const usualPorts = (name: string): number[] =>
  USUAL_PORTS.flatMap(([pattern, port]) => (pattern.test(name) ? [port] : []));
/** The port on the machine, of `5432`, `5433:5432/tcp` or `127.0.0.1:${PORT:-5433}:5432`. */
const hostPort = (mapping: string): number =>
  Number.parseInt(
    mapping
      .replace(/\$\{\w+:?-(\d+)\}/g, "$1")
      .split(":")
      .slice(-2)[0] ?? "",
    10,
  );

/** The services of these jobs, and those that `machine` commands start. */
export function servicesOf(jobs: readonly CiJob[], machine: readonly CiCommand[]): Services {
  const services: Record<string, Service> = {};
  const notCarried: string[] = [];
  const starters = machine.filter((command) => portsStartedBy(command).length > 0);
  const ports = starters.flatMap(portsStartedBy);
  for (const { source, services: own } of jobs) {
    // An empty image is how a matrix turns a service off.
    for (const [name, service] of Object.entries(own).filter(
      ([name, { image }]) => image && !Object.hasOwn(services, name),
    )) {
      const copy = copyOf(service);
      const taken = copy?.ports.map(hostPort).find((port) => ports.includes(port));
      if (copy && taken === undefined) {
        services[name] = copy;
        ports.push(...copy.ports.map(hostPort));
      } else {
        const reason = copy ? `port ${taken} is taken` : "it needs a secret, or a value that only GitHub knows";
        notCarried.push(`The service ${name} (${source}): ${reason}.`);
      }
    }
  }
  const low = ports.filter((port) => port < LOWEST_FORWARDED_PORT);
  return {
    services,
    source: sourcesOf([
      ...jobs.filter((job) => Object.keys(job.services).length > 0),
      ...starters.map(({ job }) => job),
    ]),
    ports: [...new Set(ports.filter((port) => port >= LOWEST_FORWARDED_PORT && port <= 65_535))],
    notCarried: [
      ...notCarried,
      ...low.map(
        (port) =>
          `Port ${port}: the sandbox reaches only ports from ${LOWEST_FORWARDED_PORT} up. Publish the service on one.`,
      ),
    ],
  };
}

/** Where init did not recognise CI's test command, these sentences name the services that the tests may need. */
export function servicesLeftOut(jobs: readonly CiJob[], copied: Services["services"]): string[] {
  return jobs.flatMap(({ source, services }) => {
    const names = Object.keys(services).filter((name) => !Object.hasOwn(copied, name));
    return names.length > 0 ? [`If your tests need ${names.join(", ")}, copy the services of ${source}.`] : [];
  });
}

function copyOf({ image, env, ports, options, needsLogin }: CiService): Service | undefined {
  const isKnown = ![image, options ?? "", ...ports].some((it) => isUnresolved(it) || holdsSecret(it));
  if (needsLogin || !isKnown || !Object.entries(env).every(([name, value]) => isShareable(name, value)))
    return undefined;
  // With one number, GitHub would choose a free port, which the config could not name.
  const fixed = (ports.length > 0 ? ports : usualPorts(image).map(String)).map((port) =>
    port.includes(":") ? port : `${hostPort(port)}:${port}`,
  );
  return {
    image,
    ...(Object.keys(env).length > 0 ? { env } : {}),
    ports: fixed,
    ...(options ? { options: options.trim() } : {}),
  };
}

const published = z.union([
  z.string(),
  z.number().transform(String),
  z.object({ published: z.coerce.string() }).transform((it) => it.published),
]);
const composeSchema = z.object({
  services: z.record(z.string(), z.object({ ports: z.array(published).catch([]) }).catch({ ports: [] })),
});

function portsStartedBy({ words, folder }: CiCommand): number[] {
  const line = words.join(" ");
  if (/\b(systemctl|service) /.test(line)) return usualPorts(line);
  if (!/^docker[ -]compose/.test(line)) return [];
  const named = words.filter((_word, at) => /^(-f|--file)$/.test(words[at - 1] ?? "")).map(unquoted);
  // Compose looks in the folders above, too.
  const home = named.length > 0 ? folder : (folder.upwards().find((it) => it.names(COMPOSE_FILE).length > 0) ?? folder);
  const files = named.length > 0 ? named : home.names(/^(docker-)?compose(\.override)?\.ya?ml$/);
  const wanted = words.slice(words.indexOf("up") + 1).filter((word) => /^[a-z]/i.test(word));
  return files.flatMap((file) => {
    const parsed = catchInputError(() => parseYaml(file, home.text(file), composeSchema));
    const all = Object.entries(parsed.ok ? parsed.value.services : {});
    return all
      .filter(([name]) => wanted.length === 0 || wanted.includes(name))
      .flatMap(([, { ports }]) => ports.map(hostPort));
  });
}
