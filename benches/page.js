// Times the built page in Chromium: node benches/page.js FILE...
// Prints the median of five runs from the drop to the first picture, and how the page behaved.
import { resolve } from "node:path";
import { chromium } from "@playwright/test";
import config from "../playwright.config.js";
import { serveSite } from "../tests/browser/site.js";

const RUNS = 5;
const files = process.argv.slice(2).map((path) => resolve(path));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Runs in the page. Notes long tasks, and times from an input until something is true. */
function instrument() {
  window.longest = 0;
  const note = (list) =>
    list.getEntries().forEach((task) => (window.longest = Math.max(window.longest, task.duration)));
  new PerformanceObserver(note).observe({ type: "longtask" });
  for (const name of ["change", "input", "click"])
    addEventListener(name, () => (window.started = performance.now()), true);
  window.until = (selector) =>
    new Promise((done) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        done(performance.now() - window.started);
      });
      observer.observe(document.body, { subtree: true, attributes: true, childList: true });
    });
}

const IDLE = 'main[aria-busy="false"]';

async function time(page, act, ...selectors) {
  await page.evaluate((all) => void (window.waits = Promise.all(all.map(window.until))), selectors);
  await act();
  return page.evaluate(() => window.waits);
}

async function measure(browser, url) {
  const page = await browser.newPage({ viewport: config.use.viewport });
  const open = async () => {
    await page.goto(url);
    await page.waitForSelector(IDLE);
    await page.evaluate(instrument);
  };
  const drop = () => page.setInputFiles("input[type=file]", files);
  await open();
  const [picture, everything] = await time(
    page,
    drop,
    "canvas[width]",
    `${IDLE}:has(canvas[width])`,
  );
  const slider = page.locator(".controls input[type=range]").first();
  const [control] = await time(page, () => slider.fill("5"), IDLE);
  const longest = await page.evaluate(() => window.longest);

  await open();
  const cancelWhenReading = () =>
    page.evaluate(async () => {
      await window.until("progress");
      await new Promise((done) => setTimeout(done, 50));
      document.querySelector(".loading button")?.click();
    });
  const [[cancel]] = await Promise.all([
    time(page, cancelWhenReading, IDLE),
    page.waitForTimeout(100).then(drop),
  ]);
  await page.close();
  return {
    "first picture": picture,
    "all panels": everything,
    "slider to picture": control,
    "longest task over 50 ms": longest,
    cancel,
  };
}

const [site, browser] = await Promise.all([serveSite(), chromium.launch(config.use.launchOptions)]);
const runs = [];
for (let run = 0; run < RUNS; run++) runs.push(await measure(browser, site.url));
for (const name of Object.keys(runs[0]))
  console.log(`${name}: ${median(runs.map((run) => run[name])).toFixed(0)} ms`);
await browser.close();
site.close();
