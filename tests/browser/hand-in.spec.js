// From a suspicious score to a package that reruns.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { commandLine, expect, sample, test } from "./lab.js";
import { ROOT } from "./site.js";

const INPUTS = sample("call-1", "video-1");

function kept(info, name, bytes) {
  mkdirSync(info.outputDir, { recursive: true });
  writeFileSync(info.outputPath(name), bytes);
  return info.outputPath(name);
}

test("a leak is flagged beside the score, and one click mends it", async ({ lab, page }) => {
  await lab.open();
  await page.getByRole("button", { name: "A flawed collection" }).click();
  await lab.idle();
  await lab.audited();
  await expect(lab.score("Accuracy")).toHaveText("1.00");
  await lab.click("The label is given away by addresses");
  await lab.expectPicture("finding");
  await expect(lab.panel("finding")).toContainText("commonest values of src_ip");
  const honest = JSON.parse(commandLine("run", [], { sample: "flawed" })).validation.accuracy;
  await expect(page.locator('[data-check="addresses"] .fix')).toContainText(
    `1.00 → ${honest.toFixed(2)}`,
  );
  await lab.click("Switch off all that are warned of");
  await expect(page.locator(".findings .warning")).toHaveCount(0);
  await lab.click("Model");
  await lab.expectScore("Accuracy", honest);
  await lab.audited();
  await expect(page.locator(".audit-summary")).toContainText("no warning");
});

test("looks at the test score are counted, and many are a warning", async ({ lab, page }) => {
  await lab.open("sample=moons&page=evaluate");
  for (const seed of [1, 2, 3, 4, 5]) {
    await lab.click("Show the test score");
    await lab.slide("Split seed", seed);
  }
  await page.reload();
  await lab.idle();
  await lab.audited();
  await expect(page.locator(".audit-summary .warning")).toHaveText(
    "The test rows have been used again",
  );
});

test("the worked examples, through the controls", async ({ lab }) => {
  await lab.open("sample=attacks&page=audit");
  await lab.click("Operating point");
  await lab.type("Suppose a recall of", 0.9);
  await lab.type("Suppose a false-positive rate of", 0.01);
  await expect(lab.panel("deployment").locator("tbody td")).toHaveText([
    /./,
    "0.9",
    "0.01",
    "90",
    "999",
    "10",
    "0.083",
  ]);
  await lab.click("Intervals");
  await lab.type("Scores from elsewhere", "0.61, 0.64, 0.59, 0.66, 0.62");
  await expect(lab.panel("seeds").getByRole("img")).toHaveAccessibleName(/0\.624 ± 0\.034/);
});

test("every tab of the audit draws, and an error leads to its packets", async ({ lab, page }) => {
  await lab.open("sample=apps");
  await lab.click("Pin this run");
  await lab.choose("Model", "Nearest neighbours");
  await lab.click("Audit");
  const tabs = {
    Splits: "splits",
    Intervals: "intervals",
    Paired: "paired",
    Ablation: "ablation",
    Drift: "moved",
    Evasion: "evasion",
    Errors: "breakdown",
  };
  for (const [tab, panel] of Object.entries(tabs)) {
    await lab.click(tab);
    await expect(page.locator(".problem")).toHaveCount(0);
    await expect(lab.panel(panel).getByRole("img")).toHaveAccessibleName(/\w/);
  }
  await lab.panel("errors").getByRole("button").first().click();
  await lab.idle();
  await expect(page.getByRole("region", { name: "One packet" })).toContainText("Source");
  await lab.click("What if");
  await lab.choose("Predict", "duration");
  await expect(lab.panel("what_if")).toContainText("With fwd_rtt alone changed");
});

test("a figure downloads as SVG and PNG, and shows its numbers", async ({ lab }) => {
  await lab.open("sample=moons&model=knn");
  const menu = lab.panel("boundary").getByLabel("More for: Decision boundary");
  await menu.click();
  const svg = String(await lab.download("Download SVG"));
  expect(svg.match(/<circle|<polygon/g).length).toBeGreaterThan(240);
  await menu.click();
  const png = await lab.download("Download PNG");
  expect([String(png.subarray(1, 4)), png.readUInt32BE(16)]).toEqual([
    "PNG",
    2 * svg.match(/width="(\d+)/)[1],
  ]);
  await menu.click();
  await lab.click("Show the numbers");
  await expect(lab.panel("boundary").locator("thead th")).toHaveText(["x", "y"]);
  await expect(lab.panel("boundary").locator("tbody tr")).toHaveCount(240);
});

for (const model of ["forest", "mlp", "kmeans"]) {
  test(`a package of ${model} reruns on the command line`, async ({ lab }, info) => {
    await lab.open(`model=${model}&filter=ip.addr!%3D203.0.113.7&page=report`);
    await lab.drop(INPUTS);
    const path = kept(info, "mine.zip", await lab.download("Package"));
    expect(JSON.parse(commandLine("run", [path, ...INPUTS], {})).rerun).toMatchObject({
      matches: true,
      differences: [],
    });
  });
}

test("opening a package asks for its inputs, checks them and reruns it", async ({ lab, page }) => {
  await lab.open();
  await lab.drop([join(ROOT, "tests/fixtures/stored/experiment.pcaplab.zip")]);
  await expect(page.locator(".inputs li")).toHaveText([
    /call-1.pcap.gz is needed/,
    /video-1.pcap.gz is needed/,
  ]);
  const [call, video, other] = sample("call-1", "video-1", "call-2").map((path) =>
    readFileSync(path),
  );
  await lab.pick({ "call-1.pcap.gz": other, "renamed.gz": video });
  await expect(page.locator(".inputs li")).toHaveText([/has changed/, /is here/]);
  await lab.pick({ "call-1.pcap.gz": call });
  await expect(page.locator(".message")).toContainText("The results match");
  await expect(page.getByRole("textbox", { name: "Title" })).toHaveValue("Calls against video");
  await lab.click("Model");
  await expect(page.locator(".confusion tbody th")).toHaveText(["call-1", "video-1"]);
  await expect(page.locator(".in-force:visible")).toContainText("203.0.113.7");
});

test("a package with its captures, or of a sample, opens by itself; a damaged one says so", async ({
  lab,
  page,
}) => {
  await lab.open("page=report");
  await lab.drop(INPUTS);
  await lab.click("Put the captures in the package", "checkbox");
  const packages = [await lab.download("Package")];
  for (const key of ["camera", "moons"]) {
    await lab.open(`sample=${key}&page=report`);
    packages.push(await lab.download("Package"));
  }
  for (const bytes of packages) {
    await lab.open();
    await lab.pick({ "mine.zip": bytes });
    await expect(page.locator(".message")).toContainText("The results match");
  }
  await lab.pick({ "cut.zip": packages[0].subarray(0, 9000) });
  await expect(page.getByRole("alert")).toContainText("cut.zip: The package is damaged");
  await expect(page.locator(".paper")).toBeVisible();
});

test("prose survives a reload, guards the tab until it is saved, and opens again", async ({
  lab,
  page,
  context,
}) => {
  const asked = [];
  page.on("dialog", (dialog) => asked.push(dialog.type()) && dialog.accept());
  await lab.open("sample=apps&max_depth=2&page=report");
  const results = page.getByRole("textbox", { name: "Results" });
  await results.click();
  await results.fill("We get {{validation.accuracy}} on 192.168.1.20.");
  await page.reload();
  await lab.idle();
  expect(asked).toEqual(["beforeunload"]);
  await expect(results).toHaveValue(/We get/);
  expect(String(await lab.download("HTML report"))).toMatch(/We get 0\.\d\d on address-\w{6}\./);
  const saved = await lab.download("Save");
  await page.reload();
  expect(asked).toHaveLength(1);

  const later = new lab.constructor(await context.newPage(), lab.site);
  await later.open();
  await later.pick({ "experiment.pcaplab (1).json": saved });
  await expect(later.page.getByRole("textbox", { name: "Results" })).toHaveValue(/192.168.1.20/);
  await expect(later.page).toHaveURL(/sample=apps&max_depth=2/);
});
