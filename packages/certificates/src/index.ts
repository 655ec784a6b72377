export { checkServerCertificate, checkTlsFiles, judgeValidity } from "./check.ts";
export { keyIdOf } from "./describe.ts";
export { every } from "./every.ts";
export { type Pem, readLater, readNow, type TlsPaths, type WatchedTls, watchTls } from "./files.ts";
export type { Reading } from "./held.ts";
export { certificatesIn } from "./pem.ts";
export { logCertificates, reportCertificate } from "./report.ts";
export { askServer, type Server, watchServers } from "./servers.ts";
export { lapseOf, type Validity, validityOf, whyUnverified } from "./validity.ts";
