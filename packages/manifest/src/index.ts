export { BadManifest } from "./bad-manifest.ts";
export { fetchManifest, ManifestUnavailable } from "./fetch.ts";
export {
  identifyManifest,
  MAX_MANIFEST_BYTES,
  type Manifest,
  type ManifestIdentity,
  parseManifest,
  whyRmsRefuses,
} from "./manifest.ts";
export { firmwareToInstall, type Hardware, imageToInstall, wantedVersions } from "./wanted.ts";
