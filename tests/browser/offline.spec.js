import { cpSync, readFileSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Lab, expect, sample, test } from "./lab.js";
import { DIST, serveSite } from "./site.js";

/** Waits until just this release is stored, whole. */
async function stored(page, code) {
  const releases = async () => {
    await navigator.serviceWorker.ready;
    const names = (await caches.keys()).filter((name) => name.includes("/code-"));
    return (await caches.match(location.href.split("#")[0])) && names;
  };
  await expect.poll(() => page.evaluate(releases)).toEqual([expect.stringContaining(code)]);
}

test("after one visit it works without a network, and a new release replaces it whole", async ({
  page,
  context,
}, info) => {
  const folder = info.outputPath("site");
  cpSync(DIST, folder, { recursive: true });
  const old = readdirSync(folder).find((name) => name.startsWith("code-"));
  const site = await serveSite(folder);
  const lab = new Lab(page, site);
  await lab.open("sample=camera");
  await stored(page, old);

  const worksOffline = async (title) => {
    await context.setOffline(true);
    site.setDown(true);
    await lab.open();
    await lab.drop(sample("call-1", "video-1"));
    await lab.expectPicture("boundary");
    await lab.open("sample=camera");
    await lab.expectPicture("boundary");
    await expect(page).toHaveTitle(title);
    await context.setOffline(false);
    site.setDown(false);
  };
  await worksOffline("Pcaplab");

  renameSync(join(folder, old), join(folder, "code-new"));
  const index = join(folder, "index.html");
  writeFileSync(
    index,
    readFileSync(index, "utf8").replaceAll(old, "code-new").replace("<title>", "<title>New "),
  );
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await lab.open();
  await stored(page, "code-new");
  await worksOffline("New Pcaplab");
  expect(requests.filter((url) => url.includes(old))).toEqual([]);
  site.close();
});

test("the single file runs from disk, with data only if that was ticked", async ({
  lab,
  page,
  context,
}, info) => {
  const single = async (name, tick) => {
    await lab.click("Share");
    await lab.click("Single file");
    if (tick) await page.getByLabel("Put my data in the file").check();
    const path = info.outputPath(name);
    writeFileSync(path, await lab.download("Download"));
    await lab.click("Close");
    return pathToFileURL(path).href;
  };
  await lab.open("sample=camera&max_depth=1");
  const ofSample = await single("sample.html");
  await lab.open("max_depth=2");
  await lab.drop(sample("call-1", "video-1"));
  const [empty, full] = [await single("empty.html"), await single("full.html", true)];
  await context.setOffline(true);
  const open = async (url) => {
    await page.goto(url);
    await lab.idle();
  };

  await open(empty);
  await expect(page.locator(".drop-zone")).toBeVisible();
  await lab.drop(sample("shell-1", "transfer-1"));
  await lab.expectPicture("boundary");
  await expect(lab.panel("tree")).toContainText("2 deep");
  await open(ofSample);
  await expect(lab.panel("tree")).toContainText("2 leaves");
  await open(full);
  await expect(page.locator(".confusion tbody th")).toHaveText(["call-1", "video-1"]);
  await open(await single("copy.html", true));
  await lab.expectPicture("boundary");
});
