/** A status stands alone, and not within a name such as `rack-401` or an IPv6 address. */
const WORDS =
  /authentication fail|SSH auth to|unauthori[sz]ed|(?<![\w.-]|\b[\da-f]{1,4}:|::)40[13](?![\w-]|\.\w)|permission denied|password/i;

/**
 * Whether RMS's reason says that NVOS refused a login, or wants its password changed first. Its readings have no error
 * code, and its mTLS and certificate jobs have the same one for every failure, so only the text tells.
 */
export function isLoginRefusal(reason: string): boolean {
  return WORDS.test(reason);
}
