// Screen readers, keyboards, fingers and small screens.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Lab, expect, test } from "./lab.js";
import { ROOT } from "./site.js";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

const SCREENS = [
  "",
  "sample=apps&page=data&label=rules",
  "sample=apps&page=features",
  "sample=apps&page=explore&show=summary,timeline",
  "sample=flawed&use=start",
  "sample=apps&model=kmeans&show=clusters,descriptions",
  "sample=apps&show=rules,try",
  "sample=apps&page=evaluate",
  "sample=apps&page=evaluate&show=compare,predicted",
  "sample=flawed&use=start&page=audit",
  "sample=apps&page=audit&show=breakdown,errors",
  "sample=apps&page=audit&show=roc,base_rate,deployment",
  "sample=camera&page=report",
  "sample=apps&embed=1&show=boundary,scores&controls=model,max_depth&allow_drop=1&unknown=1",
  "lesson=all",
  "lesson=trees",
  "lesson=glossary",
  "lesson=capturing",
  "lesson=practice&topic=regions",
];

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, async ({ lab, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    const faults = [];
    const check = async (screen) => {
      await page.evaluate(AXE);
      const { violations } = await page.evaluate(() =>
        window.axe.run({ resultTypes: ["violations"] }),
      );
      for (const { id, impact, nodes } of violations) {
        if (["serious", "critical"].includes(impact))
          faults.push(
            `${screen}: ${id}: ${nodes[0].html.slice(0, 120)} ${nodes[0].any[0]?.message}`,
          );
      }
    };
    for (const screen of SCREENS) {
      await lab.open(screen);
      await check(screen);
    }
    await lab.open("lesson=trees");
    await page.getByRole("radio").first().check();
    await lab.click("Explain");
    await check("an explanation");
    await lab.open("sample=apps&filter=tcp");
    await page.locator(".confusion button").first().click();
    await lab.panel("tree").getByLabel("More for: Tree").click();
    await lab.click("Show the numbers");
    await check("a selection and numbers");
    await lab.click("Share");
    await lab.click("A widget", "radio");
    for (const form of ["Link", "QR code", "Single file"]) {
      await lab.click(form);
      await check(form);
    }
    await lab.open();
    await lab.drop([join(ROOT, "tests/fixtures/stored/experiment.pcaplab.json")]);
    await check("opening");
    expect(faults).toEqual([]);
  });
}

test("the keyboard alone gets from the first screen to a packet, a threshold and Share", async ({
  lab,
  page,
}) => {
  const tabTo = async (locator, key = "Tab") => {
    for (let presses = 0; presses < 150; presses++) {
      if (await locator.evaluate((own) => own === document.activeElement)) {
        return expect(locator).toHaveCSS("outline-style", "solid");
      }
      await page.keyboard.press(key);
    }
    throw new Error(`${locator} cannot be reached`);
  };
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    await lab.idle();
  };
  await lab.open();
  await tabTo(page.getByRole("button", { name: "Five kinds of encrypted traffic" }));
  await press("Enter");
  await tabTo(page.getByRole("slider", { name: "Depth" }));
  await press("ArrowLeft");
  await expect(lab.panel("tree")).toContainText("3 deep");
  await tabTo(lab.panel("boundary").locator("canvas"));
  await press("End", "Enter");
  await expect(page.getByRole("region", { name: "One packet" })).toContainText("Source");
  await press("Escape");
  await tabTo(page.getByRole("button", { name: "Share" }), "Shift+Tab");
  await press("Enter");
  await tabTo(page.getByRole("button", { name: "Copy" }));
  await press("Escape");
  await expect(page.getByRole("button", { name: "Share" })).toBeFocused();
});

test("what can be dragged can be moved by keys", async ({ lab, page }) => {
  await lab.open("sample=blobs&model=kmeans&n_clusters=3&show=clusters");
  const canvas = lab.panel("clusters").locator("canvas");
  await canvas.press("m");
  await canvas.press("ArrowUp");
  await expect(page).toHaveURL(/centre\.\d=/);
  await lab.open("sample=blobs&pen=b&show=boundary");
  await lab.panel("boundary").locator("canvas").press("m");
  await lab.panel("boundary").locator("canvas").press("Enter");
  await expect(page).toHaveURL(/point\.2000=/);
});

test("with reduced motion, nothing plays by itself", async ({ lab, page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await lab.open("sample=blobs&points=50&model=tsne");
  await expect(page.getByRole("button", { name: "Play" })).toBeVisible();
});

test("a tablet works by touch, and a phone stacks every screen", async ({ browser, site }) => {
  test.slow();
  const context = await browser.newContext({
    hasTouch: true,
    isMobile: true,
    viewport: { width: 1024, height: 768 },
  });
  const page = await context.newPage();
  const lab = new Lab(page, site);
  await lab.open();
  await page.getByRole("button", { name: "Five kinds of encrypted traffic" }).tap();
  await lab.idle();
  const { x, y } = await lab.find("tree", /size_std/);
  await page.touchscreen.tap(x, y);
  await expect(page.locator(".drawer")).toContainText("of the training set");
  await page.getByRole("slider", { name: "Depth" }).tap();
  await expect(page).toHaveURL(/max_depth=1\d/);
  await page.setViewportSize({ width: 375, height: 700 });
  for (const screen of SCREENS) {
    await lab.open(screen);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), screen).toBe(375);
  }
  await context.close();
});
