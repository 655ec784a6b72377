const MAX_PATH_BYTES = 1024;

/** Says why a path cannot name a secret, if it cannot. The rule is HashiCorp Vault's, so that both backends agree. */
export function pathProblem(path: string): string | undefined {
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) return `the path is longer than ${MAX_PATH_BYTES} bytes`;
  if (/\p{Cc}/u.test(path)) return "the path holds a control character";
  if (path.split("/").some((part) => /^\.{0,2}$/.test(part))) return 'the path has a part that is empty, "." or ".."';
  return undefined;
}

export function isPath(path: string): boolean {
  return pathProblem(path) === undefined;
}

/** Whether any path can start with the text. */
export function isPrefix(text: string): boolean {
  return isPath(text) || isPath(`${text}x`);
}
