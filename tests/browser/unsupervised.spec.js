// Clusters, projections and anomalies, with the page's controls alone.
import { STATS, TWO_CAPTURES, expect, test } from "./lab.js";
import { columnsOf, componentVariances, mean, squaredDistance, standardiser } from "./oracles.js";
import { groupBy, sum } from "./reading.js";

for (const [name, files] of Object.entries(TWO_CAPTURES)) {
  test(`15: principal components of ${name}, and a forest on them`, async ({ lab }) => {
    await lab.rowsOf(files(), "netml flow");
    const training = (await lab.rows()).filter((row) => row.split === "training");
    const scaled = training.map(standardiser(training, STATS));
    await lab.model("Principal components (PCA)", { logs: false });
    await lab.expectScore("Variance kept", sum(componentVariances(scaled, 2)) / STATS.length);
    await lab.click("Loadings");
    await lab.expectPicture("loadings");
    await lab.model("Random forest");
    await lab.choose("The model sees", "Principal components");
    await lab.click("Each class", "radio");
    await expect(lab.root.locator(".headline")).toContainText("with 2 features");
    await lab.click("Evaluate");
    await lab.click("Cross-validation");
    await expect(lab.panel("folds")).toContainText(/Mean accuracy 0\.\d+ ± /);
  });

  test(`16: k-means on ${name}, whose clusters are named and become labels`, async ({ lab }) => {
    await lab.rowsOf(files(), "netml flow");
    const before = await lab.rows();
    await lab.model("k-means", { logs: false });
    await lab.type("Clusters", 3);
    const [inertia, purity] = await Promise.all(
      ["Inertia", "Purity"].map((score) => lab.score(score).innerText()),
    );
    await lab.click("In words");
    await lab.type("Name of cluster 1", "usual");
    const rows = (await lab.rows()).map((row, place) => ({ ...row, was: before[place].label }));
    const [clusters, scale] = [groupBy(rows, (row) => row.label), standardiser(rows, STATS)];
    expect([...clusters.keys()].sort()).toEqual(["cluster 2", "cluster 3", "usual"]);
    const scatter = (own) => {
      const centre = columnsOf(own.map(scale)).map(mean);
      return sum(own.map((row) => squaredDistance(scale(row), centre)));
    };
    expect(
      Number(inertia.replaceAll(",", "")) / sum([...clusters.values()].map(scatter)),
    ).toBeCloseTo(1, 2);
    const majority = (own) =>
      Math.max(...[...groupBy(own, (row) => row.was).values()].map((group) => group.length));
    expect(Number(purity)).toBeCloseTo(sum([...clusters.values()].map(majority)) / rows.length, 2);
  });
}

test("20: a daily season is taken out, and the planted anomalies stand out", async ({ lab }) => {
  const planted = { 100: "2024-03-05 04:00", 205: "2024-03-09 13:00" };
  const lines = Array.from({ length: 14 * 24 * 12 }, (_, step) => {
    const hour = Math.floor(step / 12);
    const rtt =
      40 +
      hour / 50 +
      8 * Math.sin((hour * Math.PI) / 12) +
      Math.sin(step * step) +
      (planted[hour] ? 9 : 0);
    return hour === 150
      ? ""
      : `${new Date(Date.UTC(2024, 2, 1, 0, 5 * step)).toISOString()},${rtt.toFixed(3)}\n`;
  });
  await lab.open();
  await lab.pick({ "rtt.csv": `time,rtt\n${lines.join("")}` });
  await lab.explore("Trend and season");
  await lab.type("Mean over", 3600);
  await expect(lab.panel("series")).toContainText(
    "with 1 gap interpolated, and a season of 24 steps",
  );
  await expect(lab.panel("series")).toContainText("2 points outside");
  for (const when of Object.values(planted))
    await expect(lab.panel("series").getByRole("img")).toHaveAccessibleName(new RegExp(when));
});

test("on rings, k-means fails and DBSCAN succeeds", async ({ lab }) => {
  await lab.open();
  await lab.click("Rings");
  await lab.choose("Model", "k-means");
  expect(Number(await lab.score("Adjusted Rand").innerText())).toBeLessThan(0.2);
  await lab.choose("Model", "DBSCAN");
  // What scikit-learn gives for two whole rings, but for one outer point that is noise.
  await expect(lab.score("Noise")).toHaveText("1");
  await expect(lab.score("Adjusted Rand")).toHaveText("0.9910");
});

test("a toy's points are added, moved and deleted by hand", async ({ lab, page }) => {
  await lab.open("sample=xor&points=20");
  const { x, y, width, height } = await lab.panel("boundary").locator("canvas").boundingBox();
  const [here, there] = [0.12, 0.82].map((across) => ({
    x: x + width * across,
    y: y + height * 0.06,
  }));
  const added = () => new URLSearchParams(new URL(page.url()).hash.slice(1)).get("point.2000");
  await lab.choose("A click on the picture", "Adds a point of class c");
  await lab.drag(here, here);
  await expect.poll(added).toMatch(/^-1.*,1.*,c$/);
  await lab.choose("A click on the picture", "Moves a point");
  await lab.drag(here, there);
  await expect.poll(added).toMatch(/^1.*,1.*,c$/);
  await lab.choose("A click on the picture", "Deletes a point");
  await lab.drag(there, there);
  await expect.poll(added).toBe("none");
  expect(await lab.rows()).toHaveLength(20);
});

test("an anomaly's threshold is lowered, and the strangest flow leads to its packets", async ({
  lab,
  page,
}) => {
  await lab.open("sample=apps&model=pca");
  await lab.choose("Normal is", "Class: browsing");
  const flagged = async () => Number((await lab.score("Flagged").innerText()).replace(",", ""));
  const before = await flagged();
  await lab.type("Flag scores over", 0.1);
  expect(await flagged()).toBeGreaterThan(before);
  await lab.click("What was unexpected");
  const { x, y } = await lab.find("unexpected", /./);
  await lab.drag({ x, y }, { x, y });
  await expect(
    page.getByRole("region", { name: "Packets" }).locator("tbody tr").first(),
  ).toBeVisible();
});

test("every method draws half a million rows, and gives way to the next", async ({ lab, page }) => {
  test.slow();
  const noise = (seed) => Math.sin(seed * seed * 0.001) + Math.sin(seed * 7.3);
  const line = (_, row) =>
    [0, 1, 2, 3].map((column) =>
      (((row * (column + 1)) % 3) * 3 + noise(row + column * 1e5)).toFixed(3),
    );
  await lab.open("model=pca");
  await lab.pick({ "large.csv": `a,b,c,d\n${Array.from({ length: 500_000 }, line).join("\n")}` });
  const models = {
    kmeans: "clusters",
    gmm: "clusters",
    dbscan: "clusters",
    hierarchical: "dendrogram",
    pca: "projection",
    autoencoder: "projection",
    tsne: "projection",
    isolation_forest: "anomalies",
  };
  const select = page.getByRole("combobox", { name: "Model", exact: true });
  for (const model of Object.keys(models)) {
    await select.selectOption(model);
    await page.waitForTimeout(150);
  }
  for (const [model, panel] of Object.entries(models)) {
    await select.selectOption(model);
    if (model === "tsne") await lab.click("Pause");
    await lab.idle();
    await expect(lab.panel(panel).getByRole("img")).toBeVisible();
    const isSampled = (await page.locator(".headline").innerText()).includes("Fitted on a sample");
    if (isSampled)
      await expect(lab.panel(panel), model).toContainText(/learnt from a sample|is clustered/);
  }
});

test("a centre, a radius and a threshold follow the pointer", async ({ lab, page }) => {
  /** Drags the first thing that can be grabbed along a line across a figure. */
  async function grab(key, from, to, by) {
    const canvas = lab.panel(key).locator("canvas");
    const box = await canvas.boundingBox();
    for (let share = 0; share <= 1; share += 0.015) {
      const [across, down] = [0, 1].map((axis) => from[axis] + share * (to[axis] - from[axis]));
      const at = { x: box.x + across * box.width, y: box.y + down * box.height };
      await page.mouse.move(at.x, at.y);
      if ((await canvas.evaluate((own) => own.style.cursor)) === "grab")
        return lab.drag(at, { x: at.x + by[0], y: at.y + by[1] });
    }
    throw new Error(`nothing in ${key} can be grabbed`);
  }
  const number = async (name) => Number((await lab.score(name).innerText()).replace(",", ""));
  for (const [fragment, score, ...drag] of [
    [
      "sample=blobs&model=kmeans&n_clusters=3",
      "Inertia",
      "clusters",
      [0.465, 0.9],
      [0.465, 0.3],
      [150, 0],
    ],
    ["sample=rings&model=dbscan", "Noise", "k_distance", [0.5, 0], [0.5, 1], [0, 50]],
    ["sample=apps&model=isolation_forest", "Flagged", "anomalies", [1, 0.5], [0, 0.5], [-150, 0]],
  ]) {
    await lab.open(fragment);
    const before = await number(score);
    await grab(...drag);
    expect(await number(score), fragment).toBeGreaterThan(before);
  }
});
