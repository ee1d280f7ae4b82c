// Tables, labels and the Explore page.
import { writeFileSync } from "node:fs";
import { data, expect, filesIn, sample, test } from "./lab.js";
import { parseCsv, readPcap, unzipped } from "./reading.js";

test("a table's guesses are shown and can be changed", async ({ lab, page }) => {
  await lab.open("page=data");
  await lab.pick({
    "rates.csv": "\ufeffbytes;rate;label\n100;28,7;web\n200;;dns\n300;Infinity;web\n-4;1,5;dns\n",
  });
  await expect(lab.panel("files")).toContainText("semicolons, a header, decimal commas");
  await lab.click("Features");
  const line = (name) =>
    lab.panel("columns").locator("tr", { has: page.getByRole("checkbox", { name, exact: true }) });
  await expect(line("rate")).toContainText("1 missing, 1 infinite");
  await expect(line("rate")).toContainText("1.5 to 28.7");
  await expect(line("bytes")).toContainText("1 impossible");
  await lab.choose("Type of bytes", "Category");
  await expect(line("bytes")).toContainText("4 values");
  await lab.choose("Role of bytes", "Identifier");
  await expect(line("bytes").getByRole("checkbox")).not.toBeChecked();
  await lab.click("Data");
  await lab.click("Drop the row", "radio");
  await expect(lab.panel("files")).toContainText("2 with a missing value");
});

test("a million rows sort and scroll to the end", async ({ lab }, info) => {
  const path = info.outputPath("million.csv");
  writeFileSync(
    path,
    `value,half\n${Array.from({ length: 1e6 }, (_, row) => `${(row * 7919) % 1e6},${row % 2}`).join("\n")}`,
  );
  await lab.open("page=features");
  await lab.drop([path]);
  await lab.click("value");
  const cells = lab.panel("table").locator("tbody td:first-of-type");
  await expect(cells.first()).toHaveText("999,999");
  await lab
    .panel("table")
    .locator(".grid")
    .evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect(cells.last()).toHaveText("0");
  await expect(cells.last()).toBeInViewport();
  expect(await cells.count()).toBeLessThan(30);
});

test("one selection is shared by all views, and can become a label", async ({ lab, page }) => {
  await lab.open("sample=apps&x=bytes&y=duration");
  await lab.explore("Scatter plot", "Summary", "Protocol mix", "Table");
  const box = await lab.panel("scatter").locator("canvas").boundingBox();
  await lab.drag({ x: box.x + 100, y: box.y + 20 }, { x: box.x + 300, y: box.y + 110 });
  const title = await page.locator(".drawer .heading p").innerText();
  const [, flows] = title.match(/([\d,]+) flows with bytes from .* and duration from/);
  await expect(lab.summary("Flows").first()).toHaveText(flows);
  await expect(lab.panel("protocols")).toContainText("the selection's");
  expect(parseCsv(await lab.download("CSV"))).toHaveLength(Number(flows));
  await lab.type("Label the selection as", "mine");
  await expect(lab.panel("summary").locator("thead th")).toHaveText(["mine", "other", "All"]);
  await expect(lab.summary("Flows").first()).toHaveText(flows);
});

test("every view of the data draws", async ({ lab }) => {
  await lab.open("sample=apps&features=stats,nprint");
  for (const [name, key] of Object.entries({
    "Scatter plot": "scatter",
    Histogram: "histogram",
    CDF: "cdf",
    "Traffic over time": "timeline",
    Correlations: "correlations",
    "Protocol mix": "protocols",
    "Top talkers": "talkers",
    "nPrint bitmap": "bitmap",
  })) {
    await lab.explore(name);
    await lab.expectPicture(key);
  }
});

test("rules label rows, and a formula adds a column", async ({ lab }) => {
  await lab.open("sample=apps&page=data");
  await lab.choose("Label from", "Rules");
  await lab.type("Condition 1", "dns");
  await lab.type("Class 1", "lookup");
  await lab.click("Features");
  await lab.type("New column 1", "sent = fwd_bytes / bytes");
  const rows = parseCsv(await lab.download("Download CSV"));
  expect(
    rows.every(
      (row) =>
        (row.label === "lookup") === (row.dst_port === "53") &&
        Number(row.sent) === row.fwd_bytes / row.bytes,
    ),
  ).toBe(true);
});

test("a timeline's offset is proposed, and its labels can be dragged", async ({ lab, page }) => {
  const capture = unzipped(sample("video-1")[0]);
  const start = Math.floor(readPcap(capture)[0].seconds);
  const inChicago = (seconds) =>
    new Date((start + seconds - 6 * 3600) * 1000).toISOString().slice(11, 19);
  await lab.open("page=data");
  await lab.pick({
    "camera.pcap": capture,
    "labels.txt": `${inChicago(0)}, idle\n${inChicago(40)}, motion\n${inChicago(70)}, idle`,
  });
  await expect(lab.panel("timeline")).toContainText("UTC-6 (proposed)");
  await expect(page.getByLabel("Rows of motion")).toHaveAttribute("placeholder", "30");
  const box = await lab.panel("timeline").locator("canvas").boundingBox();
  await lab.drag({ x: box.x + 200, y: box.y + 18 }, { x: box.x + 300, y: box.y + 18 });
  await expect(lab.panel("timeline")).toContainText(/UTC-6:00:[123]\d, which/);
  await expect(lab.panel("files")).toContainText(/[123]\d windows without a label/);
});

test("a lock's events land on its bursts, and a player's buffer becomes a number to predict", async ({
  lab,
  page,
}) => {
  await lab.open("page=data&window=60");
  await lab.drop(filesIn(data("traffic/iot-activity")));
  await expect(lab.panel("timeline")).toContainText(
    "UTC-5 (proposed), which puts 33 of 37 events on a burst",
  );
  await lab.open();
  await lab.drop(filesIn(data("traffic/video-qoe")));
  await lab.expectPicture("fit");
  await expect(page.getByRole("combobox", { name: "Predict" })).toHaveValue("buffer_s");
});
