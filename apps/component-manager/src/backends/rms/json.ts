/** The members of a JSON object that RMS has put into a text field. Anything else has none. */
export function membersOf(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}
