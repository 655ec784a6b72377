// Reads the keys that RMS requires of every manifest. Whatever else a manifest holds is RMS's to judge.
import { BadManifest } from "./bad-manifest.ts";

export interface Location {
  /** The address or path, and how it is fetched. RMS cannot download a file that lacks either. */
  isDownloadable: boolean;
  /** In lower case, such as `firmware` or `certificate`. */
  type: string;
  fileName: string;
}

export interface SubComponent {
  name: string;
  version: string;
  hasSku: boolean;
}

/** One entry of a switch board's `Firmware` or `Software`. */
export interface Package {
  board: number;
  list: "Firmware" | "Software";
  name: string;
  version: string;
  /** In lower case, such as `prod`. Empty if it has none. */
  build: string;
  locations: Location[];
  subComponents: SubComponent[];
}

export interface Contents {
  product: string;
  milestone: string;
  packages: Package[];
}

/** An object of the manifest, with the path by which a refusal names its keys. */
interface Place {
  path: string;
  value: Record<string, unknown>;
}

const pathOf = ({ path }: Place, key: string): string => (path ? `${path}.${key}` : key);

function refuse(path: string, fault: string): never {
  throw new BadManifest(`the manifest is not one that RMS can read: ${path} ${fault}`);
}

function placeAt(path: string, value: unknown): Place {
  if (value === undefined) refuse(path, "is missing");
  if (typeof value !== "object" || value === null || Array.isArray(value)) refuse(path, "must be an object");
  return { path, value: value as Place["value"] };
}

function optionalText(place: Place, key: string): string {
  const value = place.value[key] ?? "";
  return typeof value === "string" ? value.trim() : refuse(pathOf(place, key), "must be text");
}

function requiredText(place: Place, key: string): string {
  return optionalText(place, key) || refuse(pathOf(place, key), key in place.value ? "is blank" : "is missing");
}

function optionalList(place: Place, key: string): Place[] {
  const [path, value] = [pathOf(place, key), place.value[key] ?? []];
  if (!Array.isArray(value)) refuse(path, "must be a list");
  return value.map((entry, index) => placeAt(`${path}[${index}]`, entry));
}

function requiredList(place: Place, key: string): Place[] {
  return key in place.value ? optionalList(place, key) : refuse(pathOf(place, key), "is missing");
}

/** RMS makes the name of a folder from it. */
function namePart(place: Place, key: string): string {
  const text = requiredText(place, key);
  return /[/\\]/.test(text) ? refuse(pathOf(place, key), "must not contain a slash") : text;
}

function readLocation(place: Place): Location {
  if (place.value.Sha256 != null && !/^[\da-f]{64}$/i.test(optionalText(place, "Sha256")))
    refuse(pathOf(place, "Sha256"), "must be 64 hexadecimal digits");
  const address = optionalText(place, "Location");
  return {
    isDownloadable: address !== "" && optionalText(place, "LocationType") !== "",
    type: optionalText(place, "Type").toLowerCase(),
    fileName: optionalText(place, "FileName") || (address.split(/[?#]/, 1)[0]?.split("/").at(-1) ?? ""),
  };
}

function readSubComponent(place: Place): SubComponent {
  // It may be empty, and then says that the version is not given.
  if (place.value.Version == null) refuse(pathOf(place, "Version"), "is missing");
  const name = requiredText(place, "Component");
  return { name, version: optionalText(place, "Version"), hasSku: optionalText(place, "SKUID") !== "" };
}

/** Every board is checked, since RMS refuses a manifest as a whole. */
function switchPackagesOf(place: Place, board: number): Package[] {
  const type = requiredText(place, "Type");
  const components = placeAt(pathOf(place, "Components"), place.value.Components);
  const packages = (["Firmware", "Software"] as const).flatMap((list) =>
    optionalList(components, list).map((entry) => ({
      board,
      list,
      name: requiredText(entry, "Component"),
      version: optionalText(entry, "Version"),
      build: optionalText(entry, "Type").toLowerCase(),
      locations: optionalList(entry, "Locations").map(readLocation),
      subComponents: optionalList(entry, "SubComponents").map(readSubComponent),
    })),
  );
  return type.toLowerCase() === "switch tray" ? packages : [];
}

export function readContents(json: Record<string, unknown>): Contents {
  const root = { path: "", value: json };
  const product = namePart(root, "ProductName");
  const milestones = requiredList(root, "Milestones");
  const [milestone] = milestones;
  if (!milestone || milestones.length > 1)
    refuse("Milestones", `must have exactly one entry, and has ${milestones.length}`);
  return {
    product,
    milestone: namePart(milestone, "Name"),
    packages: requiredList(milestone, "BoardSKUs").flatMap(switchPackagesOf),
  };
}
