/** Its message never quotes the manifest, whose addresses can hold tokens. */
export class BadManifest extends Error {}
