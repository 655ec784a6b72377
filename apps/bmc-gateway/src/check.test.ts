import { expect, test } from "vitest";
import { withOneTry } from "./check.ts";
import { NoReply } from "./failure.ts";

const LOGIN = { headers: { Authorization: "Basic x" } };

/** How many of four requests with a login leave, when the BMC gives these answers in turn. */
async function sentOfFour(answers) {
  let sent = 0;
  const transport = withOneTry({
    async send() {
      const status = answers[sent++] ?? 200;
      if (status === "silence") throw new NoReply("UNREACHABLE", "no answer");
      return { status };
    },
  });
  for (let request = 0; request < 4; request++) await transport.send(LOGIN).catch(() => {});
  return sent;
}

test.each([
  [[401], 1],
  [["silence"], 1],
  [[500], 1],
  [[503], 1],
  [[200, 401], 2],
  [[200, "silence", 500], 4],
])("after the answers %j, a login has been sent %d times", async (answers, sent) => {
  expect(await sentOfFour(answers)).toBe(sent);
});
