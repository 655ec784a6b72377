// What a checkout offers to programs and operators, as lists of facts. record.ts stores those of a release, and the
// tests read today's with the same code. So today keeps a promise as long as it still has each stored fact.
import { hash } from "node:crypto";
import { existsSync, globSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

export interface Surface {
  facts: string[];
  /** By command or table, what a user must give it. A later version may not add to these. */
  required?: Record<string, string[]>;
}

const read = (root: string, path: string): string => readFileSync(join(root, path), "utf8");
const load = (root: string, path: string) => import(join(root, path));
const dependencyOf = (root: string, folder: string, name: string) =>
  createRequire(join(root, folder, "index.js"))(name);

async function commands(root: string): Promise<Surface> {
  // Version 0.1.0 had no launcher.
  const app = existsSync(join(root, "apps/launcher")) ? "launcher" : "cli";
  const [facts, required] = [[], {}];
  function visit(command, path: string): void {
    facts.push(path);
    required[path] = [];
    const describe = (name: string, { variadic, argChoices = [], defaultValue, envVar }) =>
      facts.push(
        name,
        ...(variadic ? [`${name} takes several values`] : []),
        ...argChoices.map((choice) => `${name} may be ${choice}`),
        ...(defaultValue === undefined ? [] : [`${name} defaults to ${JSON.stringify(defaultValue)}`]),
        ...(envVar ? [`${name} is read from ${envVar}`] : []),
      );
    for (const [index, argument] of command.registeredArguments.entries()) {
      describe(`${path} argument ${index + 1}`, argument);
      if (argument.required) required[path].push(`argument ${index + 1}`);
    }
    for (const option of command.options) {
      const value = option.required ? " VALUE" : option.optional ? " [VALUE]" : "";
      describe(`${path} ${option.long}${value}`, option);
      if (option.short) facts.push(`${path} ${option.short} is ${option.long}`);
      if (option.mandatory) required[path].push(option.long);
    }
    for (const child of command.commands) {
      facts.push(...child.aliases().map((alias) => `${path} ${alias} is ${child.name()}`));
      visit(child, `${path} ${child.name()}`);
    }
  }
  visit((await load(root, `apps/${app}/src/program.ts`)).buildProgram(), "signalbox");
  return { facts, required };
}

/** Every key of a JSON schema, with `*` for a name that the site chooses and for an item of a list. */
function keysOf(schema) {
  function* visit(given, path: string[]) {
    const shape = given.$ref ? schema.definitions[given.$ref.split("/").at(-1)] : given;
    yield { path, shape };
    for (const part of [...(shape.allOf ?? []), ...(shape.anyOf ?? [])]) yield* visit(part, path);
    const inner = { ...shape.properties, "*": shape.additionalProperties ?? shape.items };
    for (const [key, each] of Object.entries(inner)) if (each) yield* visit(each, [...path, key]);
  }
  return [...visit(schema, [])];
}

function schemaSurface(schema): Surface {
  const [facts, required] = [[], {}];
  for (const { path, shape } of keysOf(schema)) {
    const key = path.join(".") || "the file";
    const limits = ["minimum", "maximum", "default"].filter((name) => name in shape && shape.type !== "object");
    facts.push(
      key,
      ...[shape.type ?? []].flat().map((type) => `${key} may be of type ${type}`),
      ...(shape.enum ?? []).map((choice) => `${key} may be ${choice}`),
      ...(shape.propertyNames?.enum ?? []).map((name) => `${key} may have ${name}`),
      ...limits.map((name) => `${key} has the ${name} ${JSON.stringify(shape[name])}`),
    );
    if (shape.properties) required[key] = shape.required ?? [];
  }
  return { facts, required };
}

async function settingsSchemaOf(root: string) {
  const { settingsSchema } = await load(root, "packages/service/src/settings/schema.ts");
  return settingsSchema.toJSONSchema({ io: "input", unrepresentable: "any" });
}

async function variables(root: string): Promise<Surface> {
  const { applyEnvironment } = await load(root, "packages/service/src/settings/keys.ts");
  const names = keysOf(await settingsSchemaOf(root))
    .map(({ path }) => `CARBIDE_API_${path.join("__").replaceAll("*", "name").toUpperCase()}`)
    .flatMap((name) => [name, name.replace("CARBIDE_API_SIGNALBOX__", "SIGNALBOX_")]);
  const settings = names.flatMap((name) =>
    [...applyEnvironment({}, { [name]: "1" }).sources.keys()].map((key) => `${name} sets ${key}`),
  );

  // The other variables have no table, so they are found where a program or a script reads them.
  const files = globSync(["{apps,packages}/*/src/**/*.ts", "scripts/*.sh", "docker-compose.yml"], { cwd: root });
  const READING = /(?<=\$\{?|\benv(?:ironment)?\.)(?:SIGNALBOX|VAULT)_\w+|\bOTEL_\w+/g;
  const others = files
    .filter((path) => !/\.(test|fixture)\.ts$|\/(gen|testing)\//.test(path))
    .flatMap((path) => read(root, path).match(READING) ?? []);
  return { facts: [...settings, ...others] };
}

async function events(root: string): Promise<Surface> {
  const { LIFECYCLE_STREAM, lifecycleSubject } = await load(root, "packages/model/src/index.ts");
  const subjects = [
    ["switch", "sw100", "state"],
    ["switch", "sw100", "conditions"],
    ["rack", "rack-01", "state"],
    ["rack", "hall 1.rack*2>é", "state"],
  ].map((words) => `${words.join(", ")} has the subject ${lifecycleSubject(...words)}`);
  return { facts: [`the stream is ${LIFECYCLE_STREAM}`, ...subjects] };
}

async function client(root: string): Promise<Surface> {
  const { bin, exports } = JSON.parse(read(root, "package.json"));
  const facts = [
    ...Object.keys(bin).map((name) => `the package has the command ${name}`),
    ...Object.keys(exports).map((name) => `the package has the entry ${name}`),
  ];
  const entries = {
    signalbox: "packages/client/src/index.ts",
    "signalbox/api": "packages/proto/src/gen/index.signalbox.v1.ts",
    "signalbox/forge": "packages/proto/src/gen/index.forge.ts",
  };
  for (const [entry, path] of Object.entries(entries)) {
    const values = Object.entries(await load(root, path));
    facts.push(...values.map(([name, value]) => `${entry} exports the ${typeof value} ${name}`));
  }
  // Types are gone at run time, so their names come from the lists of exports.
  for (const [, list] of read(root, entries.signalbox).matchAll(/export (?:type )?\{([^}]+)\}/g))
    facts.push(...list.match(/\w+(?=\s*(,|$))/g).map((name) => `signalbox exports ${name}`));

  // A client connects only at its first call.
  const connected = (await load(root, entries.signalbox)).connect({ address: "127.0.0.1:1" });
  connected.close();
  for (const [name, member] of Object.entries(connected)) {
    const methods = typeof member === "object" ? Object.keys(member) : [];
    facts.push(`a client has ${name}`, ...methods.map((method) => `a client has ${name}.${method}`));
  }
  return { facts };
}

function helmValues(root: string): Surface {
  const { facts, required } = schemaSurface(JSON.parse(read(root, "deploy/helm/values.schema.json")));
  const defaults = (value, path: string[]): string[] =>
    typeof value === "object" && !Array.isArray(value)
      ? Object.entries(value).flatMap(([key, inner]) => defaults(inner, [...path, key]))
      : [`${path.join(".")} has the default ${JSON.stringify(value)}`];
  const values = dependencyOf(root, "tests", "yaml").parse(read(root, "deploy/helm/values.yaml"));
  return { facts: [...facts, ...defaults(values, [])], required };
}

/** A database knows a migration only by its time, so one that changes is never applied again. */
function migrations(root: string): Surface {
  const { entries } = JSON.parse(read(root, "packages/store/migrations/meta/_journal.json"));
  const digest = (tag: string): string => hash("sha256", read(root, `packages/store/migrations/${tag}.sql`));
  return { facts: entries.map(({ idx, when, tag }) => `migration ${idx} of ${when} has the SHA-256 ${digest(tag)}`) };
}

export const SURFACES: Record<string, (root: string) => Surface | Promise<Surface>> = {
  commands,
  settings: async (root) => schemaSurface(await settingsSchemaOf(root)),
  variables,
  events,
  client,
  "helm-values": helmValues,
  migrations,
};

/** The series in Prometheus's text format, without their values or their labels' values. */
export function metricFacts(lines: string[]): string[] {
  const samples = lines.filter((line) => /^(carbide|signalbox)_/.test(line));
  const facts = samples.flatMap((line) => {
    const [name] = line.split(/[{ ]/);
    return [name, ...[...line.matchAll(/[{,](\w+)="/g)].map(([, label]) => `${name} has the label ${label}`)];
  });
  return [...new Set(facts)].sort();
}
