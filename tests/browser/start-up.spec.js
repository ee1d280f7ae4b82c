// The other tests all run under a sub-path.
import { Lab, expect, test } from "./lab.js";
import { listen } from "./site.js";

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

test("a browser that is too old gets a sentence", async ({ page, site }) => {
  await page.addInitScript(() => delete window.WebAssembly);
  await page.goto(site.url);
  await expect(page.locator("body")).toContainText("needs a newer browser");
});
