// What a manifest wants of a switch, and why RMS could not install it. It picks packages as RMS does.
import { byComponent, foreignText, NVOS, type WantedVersion } from "@signalbox/model";
import { BadManifest } from "./bad-manifest.ts";
import type { Location, Package, SubComponent } from "./contents.ts";
import type { Manifest } from "./manifest.ts";

/** The part of a rack's profile that decides which packages its switches get. */
export type Hardware = { product_family?: string; rack_hardware_class?: string } | null;

/** The parts that each package flashes, the chief one first. */
const GB_PACKAGES = new Map([
  ["BMC+FPGA+EROT", ["BMC", "FPGA", "EROT"]],
  ["SBIOS+EROT", ["BIOS", "EROT"]],
  ["CPLD", ["CPLD"]],
]);
const VR_PACKAGES = new Map([["BMC+CPLD+SMA+ERoT+SBIOS", ["BMC", "BIOS", "SMA", "EROT", "CPLD"]]]);
const NVUE_NAMES = new Map([
  ["SMR", "FPGA"],
  ["SBIOS", "BIOS"],
]);
const MAX_TEXT = 100;
/** A tray has about ten. What is wanted is stored with every operation. */
const MAX_WANTED = 64;

const isVr = (hardware: Hardware): boolean => /^vr/i.test(hardware?.product_family ?? "");
const buildOf = (hardware: Hardware): string => hardware?.rack_hardware_class ?? "prod";
const stored = (text: string): string => foreignText(text.slice(0, MAX_TEXT));
const partOf = (component: string): string => component.replace(/^CPLD\d+$/, "CPLD");

function hasPayload({ locations }: Package): boolean {
  return locations.some(({ isDownloadable, type }) => isDownloadable && (type === "firmware" || type === "binary"));
}

interface Offer {
  part: string;
  from: Package;
  isChief: boolean;
}

/** The switch's firmware packages. VR NVL72's may leave out its `Type`. */
function firmwareOf({ packages }: Manifest): Package[] {
  return packages
    .filter(({ list }) => list === "Firmware")
    .map((one) => (one.build === "" && VR_PACKAGES.has(one.name) ? { ...one, build: "prod" } : one));
}

/** No components means all. One may be the name of a part, or of a package. */
function offersOf(manifest: Manifest, hardware: Hardware, components: readonly string[], build: string): Offer[] {
  const known = isVr(hardware) ? VR_PACKAGES : GB_PACKAGES;
  const packages = firmwareOf(manifest).filter((one) => one.build === build);
  const hasBiosErot = packages.some((one) => one.name === "SBIOS+EROT" && hasPayload(one));
  const passedOver = hasBiosErot ? "BMC+FPGA+EROT" : "SBIOS+EROT";
  const chosen = new Set(components.map((name) => name.toUpperCase()));
  return packages
    .flatMap((from) => (known.get(from.name) ?? []).map((part, index) => ({ part, from, isChief: index === 0 })))
    .filter(({ part, from }) => part !== "EROT" || from.name !== passedOver)
    .filter(({ part, from }) => chosen.size === 0 || chosen.has(part) || chosen.has(from.name.toUpperCase()));
}

function wantedOf({ part, from, isChief }: Offer): WantedVersion[] {
  const nameOf = ({ name }: SubComponent): string => NVUE_NAMES.get(name.toUpperCase()) ?? name.toUpperCase();
  const own = from.subComponents.filter((sub) => sub.version !== "" && partOf(nameOf(sub)) === part);
  if (own.length === 0) return isChief ? [{ component: part, version: stored(from.version), caveat: "label" }] : [];
  return own.map((sub) => ({
    component: stored(nameOf(sub)),
    version: stored(sub.version),
    ...(sub.hasSku && { caveat: "sku" }),
  }));
}

/** A component that is given several versions has one for each make of it. */
function distinct(wanted: WantedVersion[]): WantedVersion[] {
  const byName = [...Map.groupBy(wanted, ({ component }) => component)].sort(([a], [b]) => byComponent(a, b));
  return byName.slice(0, MAX_WANTED).map(([component, same]) => {
    const versions = [...new Set(same.map(({ version }) => version))];
    if (versions.length === 1) return same[0] as WantedVersion;
    return { component, version: stored(versions.join(" or ")), caveat: "sku" };
  });
}

type Image = Location & Pick<Package, "version">;

function imagesOf({ packages }: Manifest, hardware: Hardware): Image[] {
  return packages
    .filter(
      ({ list, name, build }) => list === "Software" && name.toUpperCase() === NVOS && build === buildOf(hardware),
    )
    .flatMap(({ locations, version }) => locations.map((location) => ({ ...location, version })))
    .filter(({ fileName }) => /\.bin$/i.test(fileName));
}

/** RMS takes the version from the name of the image's file, and ignores the manifest's own word. */
function wantedNvos(images: Image[]): WantedVersion[] {
  return images.map(({ fileName, version }) => {
    const numbers = stored(fileName).match(/\d+(\.\d+)+/g) ?? [];
    const [number, other] = numbers.filter((one) => one.split(".").length === 3);
    if (number && !other) return { component: NVOS, version: number };
    return { component: NVOS, version: stored(version), caveat: version ? "loose" : "label" };
  });
}

/** All that the manifest has for such a switch, whether or not its files can be downloaded. */
export function wantedVersions(manifest: Manifest, hardware: Hardware): WantedVersion[] {
  const firmware = offersOf(manifest, hardware, [], buildOf(hardware)).flatMap(wantedOf);
  return distinct([...wantedNvos(imagesOf(manifest, hardware)), ...firmware]);
}

function refuse(fault: string): never {
  throw new BadManifest(`the manifest ${fault}`);
}

/** What a firmware job is to install. Throws a BadManifest where RMS would fail that job. */
export function firmwareToInstall(
  manifest: Manifest,
  hardware: Hardware,
  components: readonly string[],
): WantedVersion[] {
  const build = buildOf(hardware);
  const [untyped] = offersOf(manifest, hardware, components, "");
  if (untyped) refuse(`gives no Type, such as Prod, for its ${untyped.from.name} package`);
  const offers = offersOf(manifest, hardware, components, build);
  // RMS can be configured with other packages than those that are known here.
  const hasOthers = firmwareOf(manifest).some(
    ({ name, ...one }) => one.build === build && !GB_PACKAGES.has(name) && !VR_PACKAGES.has(name),
  );
  if (!hasOthers) {
    const tray = `${isVr(hardware) ? "a VR NVL72" : "a GB200 or GB300"} switch tray`;
    if (offersOf(manifest, hardware, [], build).length === 0) refuse(`has no ${build} firmware for ${tray}`);
    const parts = new Set([...VR_PACKAGES.values(), ...GB_PACKAGES.values()].flat());
    const asked = components.map((name) => name.toUpperCase()).filter((name) => parts.has(name));
    const absent = asked.find((name) => !offers.some(({ part }) => part === name));
    if (absent) refuse(`has no ${build} ${absent} firmware for ${tray}`);
  }
  for (const [part, same] of Map.groupBy(offers, (offer) => offer.part)) {
    if (new Set(same.map(({ from }) => from.board)).size > 1) refuse(`offers ${part} firmware on two switch boards`);
    if (!same.some(({ from }) => hasPayload(from)))
      refuse(`has no file for ${part}: it needs a Location, a LocationType, and the Type Firmware or Binary`);
  }
  return distinct(offers.flatMap(wantedOf));
}

/** What an image job is to install. Throws a BadManifest where RMS would fail that job. */
export function imageToInstall(manifest: Manifest, hardware: Hardware): WantedVersion[] {
  const named = imagesOf(manifest, hardware);
  const images = named.filter(({ isDownloadable }) => isDownloadable);
  if (named.length === 0)
    refuse(`has no ${buildOf(hardware)} NVOS image (a .bin file) for a switch tray; leave NVOS out of the update`);
  if (images.length === 0) refuse("has no file for NVOS: it needs a Location and a LocationType");
  if (images.length > 1) refuse(`has ${images.length} NVOS images, and RMS needs exactly one`);
  return wantedNvos(images);
}
