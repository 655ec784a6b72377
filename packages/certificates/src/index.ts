export { checkServerCertificate, checkTlsFiles, judgeValidity } from "./check.ts";
export { type Pem, type TlsPaths, type WatchedTls, watchTls } from "./files.ts";
export { certificatesIn } from "./pem.ts";
export { logCertificates, reportCertificate } from "./report.ts";
export { type Server, watchServers } from "./servers.ts";
export { lapseOf, type Validity, validityOf, whyUnverified } from "./validity.ts";
