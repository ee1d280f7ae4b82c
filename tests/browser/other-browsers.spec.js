// The main job in Firefox and WebKit. Playwright drives only its own builds of those, so this uses WebDriver.

import { execSync, spawn } from "node:child_process";
import { Builder, By, until } from "selenium-webdriver";
import firefox from "selenium-webdriver/firefox.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { commandLine, expect, sample, test } from "./lab.js";

const found = (program) => execSync(`command -v ${program} || true`, { encoding: "utf8" }).trim();

async function startFirefox() {
  const [browser, driver] = [found("firefox-esr") || found("firefox"), found("geckodriver")];
  test.skip(!browser || !driver, "needs Firefox and geckodriver");
  const options = new firefox.Options().setBinary(browser).addArguments("-headless");
  return [
    await new Builder()
      .forBrowser("firefox")
      .setFirefoxOptions(options)
      .setFirefoxService(new firefox.ServiceBuilder(driver))
      .build(),
  ];
}

async function startWebKit() {
  test.skip(!found("WebKitWebDriver") || !found("xvfb-run"), "needs WebKitGTK's driver and Xvfb");
  const port = await findFreePort("127.0.0.1");
  const server = spawn("xvfb-run", ["--auto-servernum", "WebKitWebDriver", `--port=${port}`], {
    detached: true,
    stdio: "ignore",
  });
  const url = `http://127.0.0.1:${port}`;
  await expect
    .poll(() => fetch(`${url}/status`).then(Boolean, () => false), { timeout: 30_000 })
    .toBe(true);
  return [
    await new Builder().usingServer(url).withCapabilities({ browserName: "MiniBrowser" }).build(),
    () => process.kill(-server.pid),
  ];
}

for (const [name, start] of Object.entries({ Firefox: startFirefox, WebKit: startWebKit })) {
  test(`the main job in ${name}`, async ({ site }, info) => {
    test.slow();
    const [driver, stop] = await start();
    const find = (selector) => driver.wait(until.elementLocated(By.css(selector)), 60_000);
    const text = (selector) =>
      driver.executeScript((own) => document.querySelector(own)?.textContent, selector);
    const says = (selector, words) =>
      expect.poll(() => text(selector), { timeout: 60_000 }).toContain(words);
    try {
      info.annotations.push({
        type: "version",
        description: (await driver.getCapabilities()).getBrowserVersion(),
      });
      await driver.manage().window().setRect({ width: 1280, height: 860 });
      await driver.get(site.url);
      const files = sample("browsing-1", "call-1", "video-1");
      await (await find("input[type=file]")).sendKeys(files.join("\n"));
      const accuracy = (settings) =>
        JSON.parse(commandLine("run", files, settings)).validation.accuracy.toFixed(2);
      await says('[data-score="Accuracy"] dd', accuracy({}));
      await says(".audit-summary", "no warning");
      const hasColour = () => {
        const canvas = document.querySelector("[data-panel=boundary] canvas");
        return (
          new Set(
            new Uint32Array(
              canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer,
            ),
          ).size > 100
        );
      };
      await driver.wait(() => driver.executeScript(hasColour), 20_000);
      await (await find("input[aria-label=Depth]")).sendKeys("\uE011");
      await says("[data-panel=tree]", "2 leaves");
      await says('[data-score="Accuracy"] dd', accuracy({ max_depth: 1 }));
      await (await find(".confusion button")).click();
      await says(".packet", "Source");
      await driver.get(`${site.url}deck/#/1`);
      await driver.switchTo().frame(0);
      await says("[data-panel=scores]", "Accuracy");
    } finally {
      await driver.quit();
      stop?.();
    }
  });
}
