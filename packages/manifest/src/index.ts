export { fetchManifest, ManifestUnavailable } from "./fetch.ts";
export { BadManifest, MAX_MANIFEST_BYTES, type Manifest, parseManifest, whyRmsRefuses } from "./manifest.ts";
