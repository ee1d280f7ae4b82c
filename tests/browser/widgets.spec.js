// Widgets in a deck and in other people's pages.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import jsQR from "jsqr";
import { Lab, expect, sample, test } from "./lab.js";
import { unzipped } from "./reading.js";
import { DIST, listen, serveSite } from "./site.js";

const TREE = "sample=apps&max_depth=2&show=tree&controls=max_depth&embed=1";

/** A page of another site, since localhost and 127.0.0.1 are different sites. */
async function hosting(page, html) {
  const host = await listen((_, response) => {
    response.setHeader("Content-Type", "text/html");
    response.end(
      `<script>heard = []; onmessage = (event) => heard.push(event.data)</script>${html}`,
    );
  });
  await page.goto(host.url.replace("127.0.0.1", "localhost"));
  page.on("close", host.close);
}

const frame = (site, fragment, more = 'width="960" height="540"') =>
  `<iframe ${more} src="${site.url}#${fragment}"></iframe>`;

test("in the deck, a widget draws and slides, and the keys still turn the slides", async ({
  page,
  site,
}) => {
  await page.goto(`${site.url}deck/`);
  const slide = () => page.evaluate(() => window.Reveal.getIndices().h);
  const history = await page.evaluate(() => history.length);
  await page.waitForTimeout(500);
  expect(page.workers(), "nothing works before it is seen").toEqual([]);
  await page.keyboard.press("ArrowRight");
  const lab = new Lab(page, site, page.frameLocator("iframe >> nth=0"));
  await lab.idle();
  await lab.expectPicture("boundary");
  const before = await lab.score("Accuracy").innerText();
  const slider = lab.root.getByRole("slider", { name: "Depth" });
  await slider.click();
  await expect(lab.score("Accuracy")).not.toHaveText(before);
  const depth = await slider.inputValue();
  await page.keyboard.press("ArrowRight");
  await expect.poll(slide).toBe(2);
  await page.keyboard.press("ArrowLeft");
  await expect.poll(slide).toBe(1);
  await expect(slider).toHaveValue(depth);
  await lab.panel("boundary").locator("canvas").click();
  await page.keyboard.press("PageDown");
  await expect.poll(slide).toBe(2);
  expect(await page.evaluate(() => history.length)).toBe(history);

  for (let place = 1; place < (await page.locator("iframe").count()); place++) {
    const own = new Lab(page, site, page.frameLocator(`iframe >> nth=${place}`));
    await own.idle();
    await expect(own.root.locator("canvas").first()).toBeVisible();
    await expect(own.root.locator(".problem, .message")).toHaveCount(0);
    await page.keyboard.press("PageDown");
    await expect.poll(slide).toBe(place + 2);
  }
});

test("a widget that plays stops when its slide is left", async ({ page, site }) => {
  await page.goto(`${site.url}deck/#/3`);
  const lab = new Lab(page, site, page.frameLocator("iframe >> nth=2"));
  await lab.idle();
  await lab.slide("Clusters", 9);
  await lab.root.getByRole("button", { name: "Play" }).click();
  await page.keyboard.press("ArrowRight");
  const step = () => lab.root.locator("#step").inputValue();
  await page.waitForTimeout(300);
  const stopped = await step();
  await page.waitForTimeout(1500);
  expect(await step()).toBe(stopped);
  await page.keyboard.press("ArrowLeft");
  await expect.poll(step).not.toBe(stopped);
});

for (const sandbox of ["", 'sandbox="allow-scripts"']) {
  test(`a widget works on another site, obeys its host and tells it nothing ${sandbox}`, async ({
    page,
    site,
  }) => {
    await hosting(page, frame(site, `${TREE}&allow_drop=1`, `width="960" height="540" ${sandbox}`));
    const lab = new Lab(page, site, page.frameLocator("iframe"));
    await lab.idle();
    await lab.slide("Depth", 1);
    await expect(lab.panel("tree")).toContainText("2 leaves");
    const tell = (message) => page.evaluate((own) => frames[0].postMessage(own, "*"), message);
    await tell({ pcaplab: "set", settings: { max_depth: 3, embed: 0 } });
    await expect(lab.panel("tree")).toContainText("3 deep");
    await lab.pick({
      "secret-a.pcap": unzipped(sample("call-1")[0]),
      "secret-b.pcap": unzipped(sample("video-1")[0]),
    });
    await lab.find("tree", /secret/);
    await tell({ pcaplab: "reset" });
    await expect(lab.panel("tree")).toContainText("4 leaves");
    await lab.idle();
    await expect(lab.root.locator("header")).toHaveCount(0);
    const heard = await page.evaluate(() => window.heard);
    expect(heard.filter((message) => !/^{"method":"\w+","args":\[\]}$/.test(message))).toEqual([
      { pcaplab: "ready" },
    ]);
  });
}

test("ten widgets download the wasm once, and then rest", async ({ page, browser }) => {
  const site = await serveSite();
  await hosting(page, frame(site, TREE, 'width="240" height="300"').repeat(10));
  for (let place = 0; place < 10; place++) {
    const lab = new Lab(page, site, page.frameLocator(`iframe >> nth=${place}`));
    await expect(lab.panel("tree")).toContainText("4 leaves", { timeout: 60_000 });
    await lab.idle();
  }
  const large = Object.entries(site.sent).filter(([name]) => /\.(wasm|gz)$/.test(name));
  expect(large).toHaveLength(17);
  for (const [name, bytes] of large) expect(bytes, name).toBe(statSync(join(DIST, name)).size);

  const session = await browser.newBrowserCDPSession();
  const used = async () => {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    return processInfo.reduce((sum, own) => sum + (own.type === "renderer" ? own.cpuTime : 0), 0);
  };
  const inASecond = async () => {
    const before = await used();
    await page.waitForTimeout(1000);
    return (await used()) - before;
  };
  // The browser goes on optimising the wasm for a moment.
  await expect.poll(inASecond, { timeout: 30_000 }).toBeLessThan(0.005);
  site.close();
});

test("a widget fills any frame without scrollbars, and grows with it", async ({ lab, page }) => {
  const heights = [];
  for (const [width, height] of [
    [400, 300],
    [960, 540],
    [1920, 1080],
  ]) {
    await page.setViewportSize({ width, height });
    await lab.open("sample=apps&show=boundary,scores&controls=max_depth,model&embed=1");
    const overflow = () =>
      [...document.querySelectorAll("html, .widget, .stage")].map((own) =>
        Math.max(own.scrollWidth - own.clientWidth, own.scrollHeight - own.clientHeight),
      );
    expect(await page.evaluate(overflow)).toEqual([0, 0, 0]);
    const canvas = lab.panel("boundary").locator("canvas");
    expect(
      await canvas.evaluate((own) => own.width / own.getBoundingClientRect().width),
    ).toBeGreaterThan(0.99);
    await expect(page.getByRole("button", { name: "Reset" })).toBeInViewport({ ratio: 1 });
    heights.push((await lab.score("Accuracy").boundingBox()).height);
  }
  expect(heights[2]).toBeCloseTo(2 * heights[1], 0);
});

test("no column of a small table is cut off in the smallest widget", async ({ lab, page }) => {
  await page.setViewportSize({ width: 400, height: 300 });
  for (const panel of ["summary", "classes", "compare", "deployment", "errors"]) {
    await lab.open(`sample=apps&show=${panel}&embed=1`);
    await expect(lab.panel(panel).locator("tbody td").first()).toBeVisible();
    const holder = lab.panel(panel).locator(".scrolls");
    expect(await holder.evaluate((own) => own.scrollWidth - own.clientWidth), panel).toBe(0);
  }
});

test("a link's faults get a notice, and the widget still draws", async ({ lab, page }) => {
  await lab.open(
    "sample=blobs&model=kmeans&n_clusters=1000000&colour=red&controls=n_clusters,zoom&show=clusters&embed=1",
  );
  await expect(page.getByRole("alert")).toHaveText([
    /so 50 is used/,
    /colour: there is no such/,
    /none for zoom/,
  ]);
  await lab.expectPicture("clusters");
});

test("a widget takes a drop only if that is allowed, and opens in the workbench", async ({
  lab,
  page,
  context,
}) => {
  await lab.open(`${TREE}&theme=dark`);
  await lab.drop(sample("call-1"));
  await expect(lab.panel("tree")).toContainText("4 leaves");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await lab.slide("Depth", 3);
  const [opened] = await Promise.all([
    context.waitForEvent("page"),
    page.getByRole("link", { name: "Open in the workbench" }).click(),
  ]);
  await expect(opened.getByRole("slider", { name: "Depth" })).toHaveValue("3");
  await expect(opened.getByRole("navigation")).toBeVisible();
  await lab.click("Reset");
  await expect(page.getByRole("slider")).toHaveValue("2");
  await lab.open(`${TREE}&allow_drop=1`);
  await lab.drop(sample("call-1", "shell-1"));
  await lab.find("tree", /shell-1/);
});

test("a widget loads its site's files, and never another's", async ({ page }, info) => {
  const folder = info.outputPath("site");
  cpSync(DIST, folder, { recursive: true });
  for (const name of ["call", "video"])
    cpSync(sample(`${name}-1`)[0], join(folder, `week 1/${name}.pcap.gz`));
  const [site, other] = [await serveSite(folder), await listen((_, response) => response.end())];
  const lab = new Lab(page, site);
  await lab.open("file.0=week+1/call.pcap.gz&file.1=week+1/video.pcap.gz&show=classes&embed=1");
  await expect(page.locator(".per-class tbody th")).toHaveText(["call", "video"]);
  for (const path of [`${other.url}/a.pcap`, `${other.url.slice(5)}/a.pcap`, "data:,a"]) {
    await lab.open(`file.0=${path}&embed=1`);
    await expect(page.getByRole("alert")).toContainText("only files of this site");
  }
  await lab.open("file.0=gone.pcap&embed=1");
  await expect(page.getByRole("alert")).toContainText(
    "gone.pcap could not be loaded: the site answered 404",
  );
  expect(other.requests).toEqual([]);
  [site, other].forEach((server) => server.close());
});

async function shareWidget(lab) {
  await lab.open("sample=apps&max_depth=3");
  await lab.click("Share");
  await lab.click("A widget", "radio");
  const dialog = lab.page.getByRole("dialog");
  await dialog.getByRole("checkbox", { name: "Decision boundary" }).uncheck();
  await dialog.getByRole("checkbox", { name: "Split by" }).check();
  await lab.idle();
  return dialog.getByRole("textbox", { name: "Link" }).inputValue();
}

test("Share previews what was chosen, and gives it as a link, a QR code, a frame and an image", async ({
  lab,
  page,
  site,
}) => {
  const link = await shareWidget(lab);
  expect(link).toBe(
    `${site.url}#sample=apps&max_depth=3&controls=max_depth,criterion&embed=1&show=tree&v=1`,
  );
  const preview = page.getByRole("region", { name: "Preview" });
  await expect(preview.locator(".panel")).toHaveCount(1);
  await preview.getByRole("slider").fill("1");
  await expect(preview).toContainText("2 leaves");
  await expect(page.locator("#max_depth")).toHaveValue("3");

  await lab.click("QR code");
  const { data, width } = await page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      return {
        data: [...context.getImageData(0, 0, image.width, image.height).data],
        width: image.width,
      };
    },
    [...(await lab.download("Download"))],
  );
  expect(jsQR(Uint8ClampedArray.from(data), width, width).data).toBe(link);
  await lab.click("Image");
  expect(String(await lab.download("SVG"))).toContain("3 deep");

  await lab.click("iframe");
  await hosting(page, await page.getByRole("textbox", { name: "iframe snippet" }).inputValue());
  await expect(page.frameLocator("iframe").locator(".panel")).toContainText("3 deep");
});

test("the Quarto snippet keeps its settings through Pandoc", async ({ lab, page }) => {
  const help = spawnSync("pandoc", ["--help"], { encoding: "utf8" }).stdout;
  test.skip(!help, "needs pandoc");
  const link = await shareWidget(lab);
  await lab.click("Quarto");
  const input = await page.getByRole("textbox", { name: "Quarto snippet" }).inputValue();
  // Before 2.19, the same option had another name.
  const embed = help.includes("--embed-resources") ? "--embed-resources" : "--self-contained";
  await hosting(
    page,
    execFileSync("pandoc", ["--standalone", embed, "--metadata=title:Deck"], {
      input,
      encoding: "utf8",
    }),
  );
  await expect(page.locator("iframe")).toHaveAttribute("src", link);
  await expect(page.frameLocator("iframe").locator(".panel")).toContainText("3 deep");
});

test("no form of sharing holds a private name until it has been shown and ticked", async ({
  lab,
  page,
}) => {
  await lab.open("page=data");
  await lab.pick({
    "secret-call.pcap": readFileSync(sample("call-1")[0]),
    "secret-video.pcap": readFileSync(sample("video-1")[0]),
  });
  await lab.rule("ip.addr == 198.51.100.10", "secret-class", "secret-rest");
  await lab.model("Nearest neighbours");
  await lab.click("Pin this run");
  await lab.choose("Normal is", "File: secret-call.pcap");
  await lab.click("Share");
  await lab.click("A widget", "radio");
  const all = async () => {
    let text = page.url();
    for (const form of ["iframe", "Quarto", "Link"]) {
      await lab.click(form);
      text += await page.locator(".output textarea").inputValue();
    }
    return text;
  };
  expect(await all()).not.toMatch(/secret|198\.51/);
  await lab.click("Single file");
  expect(String(await lab.download("Download"))).not.toMatch(/secret-|198\.51\.|file:data/);
  await expect(page.locator(".private")).toContainText("normal = file:secret-call.pcap");
  await page.getByLabel("Put them in the link").check();
  expect(await all()).toMatch(/secret-class/);
});
