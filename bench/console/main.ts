// node main LINK: prints the benchmark's rows. The link is the one that `worldhold console` prints.
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page, type Request } from "playwright-core";

const link = process.argv[2] ?? "";
const token = new URLSearchParams(new URL(link).hash.slice(1)).get("token") ?? "";
const QUIET_MS = 500;
const PATIENCE_MS = 60_000;

/** Until the last of those requests is answered and `shown` holds. The peer makes the same requests, and draws nothing. */
async function timeStep(page: Page, name: string, paths: RegExp, act: () => Promise<unknown>, shown: string) {
  const made: Request[] = [];
  let answered = 0;
  const note = (request: Request) => {
    if (!paths.test(request.url())) return;
    made.push(request);
    answered = performance.now();
  };
  page.on("requestfinished", note);
  const start = performance.now();
  await act();
  // Playwright's own waiting either backs off, or needs an eval that the page's policy forbids.
  while (!(await page.evaluate((selector) => document.querySelector(selector) !== null, shown))) {
    if (performance.now() - start > PATIENCE_MS) throw new Error(`the console never showed ${shown}`);
    await sleep(5);
  }
  const drawn = performance.now();
  while (made.length === 0 || performance.now() - answered < QUIET_MS) await sleep(10);
  page.off("requestfinished", note);
  const ours = Math.max(drawn, answered) - start;

  const again = performance.now();
  for (const request of made) {
    const response = await fetch(request.url(), {
      method: request.method(),
      headers: { Authorization: `Bearer ${token}` },
    });
    if (!response.ok) throw new Error(await response.text());
    await response.arrayBuffer();
  }
  const peer = performance.now() - again;
  return { case: name, unit: "ms", ours, peer, peer_name: `its ${made.length} calls alone`, ratio: peer / ours };
}

async function main(): Promise<void> {
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  const page = await browser.newPage({ viewport: { width: 1400, height: 850 } });
  const click = (selector: string) => () => page.dispatchEvent(selector, "click");
  const rows = [
    await timeStep(page, "console-open", /admin\/map/, () => page.goto(link), "#online button"),
    await timeStep(page, "console-player", /admin\/player\?/, click("#online button"), "#player h2"),
  ];
  await page.click("[data-tab=history]");
  rows.push(
    await timeStep(page, "console-search", /admin\/history\?/, click("#filter button"), "#events td"),
    await timeStep(page, "console-preview", /admin\/rollbacks/, click("#preview"), "#report .danger"),
  );
  await browser.close();
  console.log(JSON.stringify(rows));
}

void main();
