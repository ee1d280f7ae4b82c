// Times the built page from within, as a student would feel it.
import { chromium } from "@playwright/test";
import config from "../playwright.config.js";
import { serveSite } from "../tests/browser/site.js";

export const IDLE = 'main[aria-busy="false"]';
export const PICTURE = "canvas[width]";
const PATIENCE_MS = 120_000;

/** Runs in the page. Notes long tasks, and times from an input until a selector matches. */
function instrument() {
  window.longest = 0;
  const note = (task) => (window.longest = Math.max(window.longest, task.duration));
  new PerformanceObserver((list) => list.getEntries().forEach(note)).observe({ type: "longtask" });
  for (const name of ["change", "input", "click"])
    addEventListener(name, () => (window.started = performance.now()), true);
  window.until = (selector, patience) =>
    new Promise((done, fail) => {
      let wasBusy = false;
      const observer = new MutationObserver(() => {
        wasBusy ||= document.querySelector("main").ariaBusy === "true";
        if (!wasBusy || !document.querySelector(selector)) return;
        observer.disconnect();
        done((performance.now() - window.started) / 1000);
      });
      observer.observe(document.body, { subtree: true, attributes: true, childList: true });
      setTimeout(() => fail(new Error(`Nothing matched ${selector}`)), patience);
    });
}

export const site = await serveSite();

class Tab {
  constructor(page) {
    this.page = page;
  }

  /** The seconds from the input that `act` gives until `selector` matches. */
  async time(act, selector = IDLE) {
    await this.page.evaluate(
      (own) => void (window.wait = window.until(...own)),
      [selector, PATIENCE_MS],
    );
    await act(this.page);
    return this.page.evaluate(() => window.wait);
  }

  async drop(path, selector = `${IDLE}:has(.panel, .paper)`) {
    const wanted = `${selector}, [role=alert], .stage .problem`;
    const seconds = await this.time((page) => page.setInputFiles("input[type=file]", path), wanted);
    await this.page.waitForSelector(IDLE);
    const trouble = await this.page.locator(".stage .problem").allInnerTexts();
    if (trouble.length > 0 || (await this.page.locator(selector).count()) === 0)
      throw new Error(`${path}: ${trouble} ${await this.page.getByRole("alert").allInnerTexts()}`);
    return seconds;
  }

  async download(name) {
    const [started, start] = [this.page.waitForEvent("download"), performance.now()];
    await this.page.getByRole("button", { name }).first().click();
    await started;
    return (performance.now() - start) / 1000;
  }

  text = (selector) => this.page.locator(selector).first().innerText();

  longestTask = () => this.page.evaluate(() => window.longest / 1000);

  /** The engine's memory. It never shrinks, so this is its peak. */
  bytes = () => this.page.workers()[0].evaluate("wasm_bindgen.initSync().memory.buffer.byteLength");
}

/** Each use gets a new browser, so that no code has been optimised beforehand. */
export async function inTab(fragment, use, { url } = site) {
  const browser = await chromium.launch(config.use.launchOptions);
  try {
    const page = await browser.newPage({ viewport: config.use.viewport });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${url}#${fragment}`);
    await page.waitForSelector(IDLE);
    await page.evaluate(instrument);
    // Nobody finds a file to drop sooner.
    await page.waitForTimeout(1000);
    return await use(new Tab(page));
  } finally {
    await browser.close();
  }
}
