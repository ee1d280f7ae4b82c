// The other tests all run under a sub-path.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Lab, expect, sample, test } from "./lab.js";
import { DIST, listen } from "./site.js";

for (const sandbox of ["", 'sandbox="allow-scripts"']) {
  test(`it starts in a frame of another origin ${sandbox}`, async ({ page, site }) => {
    const host = await listen((_, response) => {
      response.setHeader("Content-Type", "text/html");
      response.end(
        `<iframe ${sandbox} width="1250" height="690" src="${site.url}#sample=apps"></iframe>`,
      );
    });
    await page.goto(host.url);
    const lab = new Lab(page, site, page.frameLocator("iframe"));
    await lab.idle();
    await lab.expectPicture("boundary");
    await lab.slide("Depth", 1);
    await expect(lab.panel("tree")).toContainText("2 leaves");
    host.close();
  });
}

test("embed=1 shows the chosen panels and no workbench", async ({ lab, page }) => {
  await lab.open("sample=apps&embed=1&show=tree");
  await lab.expectPicture("tree");
  await expect(page.locator(".panel")).toHaveCount(1);
  await expect(page.locator("header, .controls")).toHaveCount(0);
});

/** The built page with its scripts inline, allowed by their hashes, and the wasm as base64. */
function singleFile() {
  const code = join(
    DIST,
    readdirSync(DIST).find((name) => name.startsWith("code-")),
  );
  const scripts = ["app.js", "boot.js"].map((name) => readFileSync(join(code, name), "utf8"));
  const hashes = scripts.map(
    (script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`,
  );
  const inlined = ["app_bg.wasm", "worker_bg.wasm", "worker.js"].map(
    (name) =>
      `<script type="text/plain" id="file:${name}">${readFileSync(join(code, name), "base64")}</script>`,
  );
  return readFileSync(join(DIST, "index.html"), "utf8")
    .replace(/<script defer.*?<\/script>|<link rel="icon".*?>/g, "")
    .replace("script-src 'self'", `script-src ${hashes.join(" ")}`)
    .replace(
      "</body>",
      () =>
        `${inlined.join("")}${scripts.map((script) => `<script>${script}</script>`).join("")}</body>`,
    );
}

test("a single file with the wasm inlined starts from file://", async ({ lab, page }, info) => {
  const path = info.outputPath("pcaplab.html");
  writeFileSync(path, singleFile());
  await page.goto(`${pathToFileURL(path)}#max_depth=2`);
  await lab.idle();
  await lab.drop(sample("call-1", "shell-1", "video-1"));
  await lab.expectPicture("boundary");
});
