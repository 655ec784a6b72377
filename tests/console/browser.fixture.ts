import { spawnSync } from "node:child_process";
import { chromium, type Locator } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { PASSWORD } from "./console.fixture.ts";

const executablePath = spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim();

export const hasChromium = executablePath !== "";

/** What is shown in all that match, as one line. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await locator.allInnerTexts()).join(" ").replace(/\s+/g, " "), { interval: 100 });

/** Gives a function that opens a page. Any page fails its test if it throws, or reaches for another origin than these. */
export async function launchBrowser(url: string, provider?: string) {
  const browser = await chromium.launch({ executablePath });
  afterAll(() => browser.close());

  return async () => {
    const viewport = { width: 1400, height: 900 };
    const context = await browser.newContext({ baseURL: url, viewport, ignoreHTTPSErrors: provider !== undefined });
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    const requests: string[] = [];
    const faults: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    page.on("pageerror", ({ message }) => faults.push(message));
    page.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
      expect(requests.filter((address) => ![url, provider].includes(new URL(address).origin))).toEqual([]);
    });
    return { page, requests };
  };
}

/** Gives a function that opens a page and logs in. */
export async function openBrowser(url: string) {
  const newPage = await launchBrowser(url);
  return async (name: string, path = "/") => {
    const { page, requests } = await newPage();
    await page.goto(path);
    await page.locator("input[name=name]:focus").waitFor();
    await page.keyboard.insertText(name);
    await page.keyboard.press("Tab");
    await page.keyboard.insertText(PASSWORD);
    await page.keyboard.press("Enter");
    await page.getByRole("banner").getByText("Live").waitFor();
    return {
      page,
      requests,
      dialog: page.getByRole("dialog"),
      card: (title: string) => page.getByRole("region", { name: title, exact: true }),
      button: (label: string) => page.getByRole("button", { name: label, exact: true }),
    };
  };
}
