import { commandLine, data, expect, filesIn, sample, test } from "./lab.js";
import { readPcap } from "./reading.js";

const PICTURES = {
  "Logistic regression": ["boundary", "coefficients"],
  "Linear regression": ["fit", "residuals"],
  "k-means": ["clusters", "elbow"],
  "Hierarchical clustering": ["dendrogram", "clusters"],
  "Decision tree": ["boundary", "tree"],
};

const SETS = {
  "the sample's files": () => sample("browsing-1", "call-1", "shell-1", "video-1"),
  "the phone apps": () => filesIn(data("traffic/phone-apps")),
};

for (const [name, files] of Object.entries(SETS)) {
  test(`dropping ${name} gives a boundary, a tree and scores, and every model draws`, async ({
    lab,
    page,
  }) => {
    await lab.open();
    await lab.drop(files());
    for (const key of ["boundary", "tree"]) {
      await lab.expectPicture(key);
      await expect(lab.panel(key)).toBeInViewport({ ratio: 1 });
    }
    expect(Number(await lab.score("Accuracy").innerText())).toBeGreaterThan(
      Number(await lab.score("Baseline").innerText()),
    );
    await expect(page.locator(".confusion tbody tr")).toHaveCount(files().length);
    await expect(page.getByRole("columnheader", { name: "F1" })).toBeVisible();
    for (const [model, keys] of Object.entries(PICTURES)) {
      await lab.choose("Model", model);
      for (const key of keys) await lab.expectPicture(key);
    }
  });
}

test("the first click needs no file, and one file gives clusters", async ({ lab, page }) => {
  await lab.open();
  await page.getByRole("button", { name: "Five kinds of encrypted traffic" }).click();
  await lab.idle();
  await lab.expectPicture("boundary");
  await expect(page).toHaveURL(/#sample=apps&v=1$/);
  await lab.drop(sample("call-2"));
  await lab.expectPicture("clusters");
  await expect(page.locator(".headline h2")).toContainText("80 flows");
  await expect(page).not.toHaveURL(/sample/);
});

test("the page and the command line give the same numbers", async ({ lab, page }) => {
  const run = async (settings) => {
    await lab.open(new URLSearchParams({ sample: "apps", ...settings }).toString());
    return JSON.parse(commandLine("run", [], { sample: "apps", ...settings }));
  };
  const matrix = async () =>
    (await page.locator(".confusion tbody td").allInnerTexts()).map(Number);
  for (const settings of [
    {},
    { max_depth: "none", criterion: "entropy", split_seed: 3 },
    { rows: "windows", max_depth: 9 },
  ]) {
    const { validation, baseline } = await run(settings);
    expect(await matrix()).toEqual(validation.confusion.flat());
    await expect(lab.score("Baseline")).toHaveText(baseline.accuracy.toFixed(2));
  }
  for (const settings of [
    { model: "kmeans", n_clusters: 7, seed: 5 },
    { model: "hierarchical", linkage: "average" },
  ]) {
    const { clusters } = await run(settings);
    expect(await matrix()).toEqual(clusters.agreement.counts.flat());
    await expect(lab.score("Silhouette")).toHaveText(clusters.silhouette.toFixed(2));
  }
  // Matrix products round differently in wasm, so these two are held to a tolerance.
  for (const [model, name, pick] of [
    ["logistic", "Accuracy", (s) => s.accuracy],
    ["linear", "R² of logs", (s) => s.on_logs.r2],
  ]) {
    const { validation } = await run({ model });
    expect(
      Math.abs(Number(await lab.score(name).innerText()) - pick(validation)),
    ).toBeLessThanOrEqual(0.01);
  }
  await lab.click("Features");
  expect((await lab.download("Download CSV")).toString()).toBe(
    commandLine("table", [], { sample: "apps" }),
  );
});

test("controls act as they move, and the link brings them back", async ({ lab, page }) => {
  await lab.open("sample=apps");
  const entries = await page.evaluate(() => history.length);
  await lab.slide("Depth", 2);
  await expect(lab.panel("tree")).toContainText("4 leaves, 2 deep");
  await lab.click("Entropy", "radio");
  await lab.choose("Across", "bytes");
  await expect(page).toHaveURL(/#sample=apps&criterion=entropy&max_depth=2&x=bytes&v=1$/);
  expect(await page.evaluate(() => history.length)).toBe(entries);
  const accuracy = await lab.score("Accuracy").innerText();
  await page.reload();
  await lab.idle();
  await expect(lab.score("Accuracy")).toHaveText(accuracy);
  await expect(lab.panel("boundary").locator("canvas")).toHaveAccessibleName(/by bytes and/);
});

test("settings in the link are kept when files are dropped, and bad ones still draw", async ({
  lab,
  page,
}) => {
  await lab.open("model=kmeans&n_clusters=1000000&colour=red");
  await expect(page.getByRole("alert")).toHaveText([
    /from 1 to 50, so 50 is used/,
    /colour: there is no such setting/,
  ]);
  await lab.drop(sample("browsing-1", "video-1"));
  await expect(lab.score("Clusters")).toHaveText("50");
});

test("a leaf lights up its region, and leads to flows, packets and bytes", async ({
  lab,
  page,
}) => {
  await lab.open("sample=apps&max_depth=3");
  const leaf = await lab.find("tree", /^Leaf: shell/);
  await expect(lab.panel("boundary").locator(".lit")).toBeVisible();
  await page.mouse.click(leaf.x, leaf.y);
  await lab.idle();
  const drawer = page.getByRole("region", { name: "Selection" });
  await expect(drawer.locator(".heading")).toContainText(
    `${leaf.tip.match(/(\d+) training flows/)[1]} flows of the training set, where`,
  );

  const flow = drawer.getByRole("region", { name: "Selected rows" }).locator("tbody tr").nth(1);
  const packetCount = Number(await flow.locator("td").nth(2).innerText());
  await flow.click();
  await lab.idle();
  const packets = drawer.getByRole("region", { name: "Packets" });
  await expect(packets.locator("table")).toHaveAttribute("aria-rowcount", String(packetCount + 1));
  await packets.locator("tbody tr").nth(1).click();
  await drawer.getByText("Destination port").hover();
  await expect(drawer.locator(".bytes mark")).toHaveText(/^\w\w \w\w $/);
});

test("a point and a matrix cell list their flows, which download as a capture", async ({
  lab,
  page,
}) => {
  await lab.open("sample=apps");
  const point = await lab.find("boundary", /· row \d+/);
  await page.mouse.click(point.x, point.y);
  await lab.idle();
  const drawer = page.getByRole("region", { name: "Selection" });
  await expect(drawer.locator(".heading")).toContainText(/1 flow \(row \d+\)/);
  const packetCount =
    Number(
      await drawer
        .getByRole("region", { name: "Packets" })
        .locator("table")
        .getAttribute("aria-rowcount"),
    ) - 1;
  expect(readPcap(await lab.download("pcap"))).toHaveLength(packetCount);

  const cell = page.getByRole("button", { name: /of video .* predicted as browsing/ });
  await cell.click();
  await lab.idle();
  await expect(drawer.locator(".heading")).toContainText(
    `${await cell.innerText()} flows of video, taken for browsing`,
  );
  await page.keyboard.press("Escape");
  await expect(drawer).toBeHidden();
});

test("k-means goes step by step, and its elbow picks the number of clusters", async ({
  lab,
  page,
}) => {
  await lab.open("sample=apps&model=kmeans&inputs=axes");
  const inertia = async () => Number((await lab.score("Inertia").innerText()).replaceAll(",", ""));
  const settled = await inertia();
  await lab.slide("Step", 0);
  const start = await inertia();
  await lab.click("Next step");
  await expect(lab.panel("clusters")).toContainText("Step 1 of");
  expect(start).toBeGreaterThan(await inertia());
  expect(await inertia()).toBeGreaterThan(settled);
  await lab.click("Play");
  await expect(lab.panel("clusters")).toContainText("settled");
  const seven = await lab.find("elbow", /^Clusters: 7/);
  await page.mouse.click(seven.x, seven.y);
  await expect(lab.score("Clusters")).toHaveText("7");
});

test("the dendrogram's cut can be dragged", async ({ lab, page }) => {
  await lab.open("sample=apps&model=hierarchical&n_clusters=2");
  const canvas = lab.panel("dendrogram").locator("canvas");
  const box = await canvas.boundingBox();
  const at = { x: box.x + box.width / 2, y: box.y };
  while ((await canvas.evaluate((element) => element.style.cursor)) !== "grab") {
    expect((at.y += 8)).toBeLessThan(box.y + box.height);
    await page.mouse.move(at.x, at.y);
  }
  await lab.drag(at, { x: at.x, y: box.y + box.height - 90 });
  const clusters = await lab.score("Clusters").innerText();
  expect(Number(clusters)).toBeGreaterThan(4);
  await expect(page.getByRole("textbox", { name: "Clusters" })).toHaveValue(clusters);
  await expect(page).toHaveURL(/distance_threshold=/);
  await lab.slide("Clusters", 3);
  await expect(lab.score("Clusters")).toHaveText("3");
});

test("classes are renamed and merged", async ({ lab, page }) => {
  await lab.open("sample=apps&page=data");
  await lab.type("Name of video", "web");
  await lab.type("Name of browsing", "web");
  await lab.click("Model");
  await expect(page.locator(".confusion tbody th")).toHaveText([
    "call",
    "shell",
    "transfer",
    "web",
  ]);
});

test("the test score comes only when asked for, and looks are counted", async ({ lab, page }) => {
  await lab.open("sample=apps&page=evaluate");
  await expect(page.locator(".test-score")).toHaveCount(0);
  await lab.click("Show the test score");
  const { test: scores } = JSON.parse(commandLine("run", [], { sample: "apps", test: 1 }));
  await expect(page.locator(".test-score")).toContainText(`Accuracy ${scores.accuracy.toFixed(2)}`);
  await lab.slide("Split seed", 1);
  await lab.click("Show the test score");
  await expect(page.getByText("You have looked 2 times.")).toBeVisible();
});
