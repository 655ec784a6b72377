const WORDS = /authentication fail|SSH auth to|unauthori[sz]ed|\b40[13]\b|permission denied|password/i;

/**
 * Whether RMS's reason says that NVOS refused a login, or wants its password changed first. Its readings have no error
 * code, and its mTLS and certificate jobs have the same one for every failure, so only the text tells.
 */
export function isLoginRefusal(reason: string): boolean {
  return WORDS.test(reason);
}
