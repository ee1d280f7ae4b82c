// The course's exercises on models that learn from labels, done with the page's controls alone.
import { STATS, TWO_CAPTURES, data, expect, filesIn, sample, test } from "./lab.js";
import { auc, naiveBayes, nearestNeighbours, polynomial, r2, share } from "./oracles.js";
import { groupBy, grouped, parseCsv, readExport } from "./reading.js";

const part = (rows, name) => rows.filter((row) => row.split === name);

/** Checks the accuracy on show against the predictions themselves, and returns those. */
async function expectAccuracyOfPredictions(lab) {
  await lab.click("Evaluate");
  await lab.click("Predictions");
  const rows = parseCsv(await lab.download("Download CSV"));
  await lab.expectScore(
    "Accuracy",
    share(rows, (row) => row.predicted === row.label),
  );
  return rows;
}

for (const [name, files] of Object.entries(TWO_CAPTURES)) {
  test(`07: a typed row is classified as its nearest neighbour in ${name}`, async ({ lab }) => {
    await lab.rowsOf(files(), "netml flow");
    const rows = await lab.rows();
    await lab.click("Evaluate");
    await lab.choose("Split", "No split");
    await lab.model("Nearest neighbours", { logs: false });
    await lab.type("Neighbours (k)", 1);
    await lab.click("Try a row");
    await expect(lab.root.locator(".headline h2")).toContainText("Training");
    const classify = nearestNeighbours(rows, STATS, 1);
    for (const [row] of groupBy(rows, (own) => own.label).values()) {
      const typed = Object.fromEntries(STATS.map((column) => [column, row[column] * 1.01]));
      for (const column of STATS) await lab.type(column, typed[column]);
      await expect(lab.panel("try").locator(".answer")).toHaveText(classify(typed));
    }
  });

  test(`08: a confusion matrix, ROC and a search on ${name}`, async ({ lab }) => {
    await lab.rowsOf(files(), "netml flow");
    await lab.model("Random forest");
    const rows = await expectAccuracyOfPredictions(lab);
    const [[first, own], [, others]] = groupBy(rows, (row) => row.label);
    const chance = (row) => (row.predicted === first ? Number(row.confidence) : 1 - row.confidence);
    const rounded = (group) => group.map((row) => Math.round(chance(row) * 1e9));
    await lab.expectScore("AUC", auc(rounded(own), rounded(others)));
    await lab.click("Confusion");
    const right = own.filter((row) => row.predicted === first).length;
    await lab.expectPicture("confusion");
    const { tip } = await lab.find("confusion", new RegExp(`of ${first} .* as ${first}`));
    expect(parseInt(tip)).toBe(right);
    await lab.click("ROC and precision");
    await lab.expectPicture("roc");
    await lab.choose("Model", "Decision tree");
    await lab.click("Search");
    await expect(lab.panel("search")).toContainText("Best:");
  });
}

test("09: naive Bayes on messages, and on one that is typed", async ({ lab }) => {
  await lab.open();
  await lab.drop([data("tables/sms-spam.tsv.gz")]);
  const rows = await lab.rows();
  const columns = Object.keys(rows[0]).filter((name) => name.startsWith("word:"));
  const messages = rows.map((row) => ({
    label: row.label ?? row.column1,
    split: row.split,
    words: columns.flatMap((name) =>
      row[name] === "0" ? [] : Array(Number(row[name])).fill(name),
    ),
  }));
  const classify = naiveBayes(part(messages, "training"), new Set(columns));
  await lab.click("Model");
  await lab.expectScore(
    "Accuracy",
    share(part(messages, "validation"), (row) => classify(row.words) === row.label),
  );
  await lab.expectPicture("evidence");
  for (const text of ["claim your free prize now", "see you at lunch"]) {
    await lab.panel("try").getByRole("textbox").fill(text);
    await lab.page.keyboard.press("Enter");
    await expect(lab.panel("try").locator(".answer")).toHaveText(
      classify(text.split(" ").map((word) => `word:${word}`)),
    );
  }
});

test("10: bytes from packets, by polynomials of rising degree", async ({ lab }) => {
  await lab.rowsOf([data("course/port80.pcap")], "netml flow");
  const rows = await lab.rows();
  const [packets, bytes] = ["num_pkts", "num_bytes"].map((name) =>
    rows.map((row) => Number(row[name])),
  );
  await lab.click("Evaluate");
  await lab.choose("Model", "Linear regression");
  await lab.choose("Split", "No split");
  await lab.model("Linear regression", { logs: false });
  await lab.choose("Across", "num_pkts");
  await lab.choose("The model sees", "Only the axes");
  await expect(lab.panel("fit")).toContainText("1103.45 × num_pkts − 5514.5");
  for (const degree of [1, 2, 3, 5]) {
    await lab.type("Degree", degree);
    await lab.expectScore("R²", r2(bytes, packets.map(polynomial(packets, bytes, degree))));
  }
  await lab.click("Evaluate");
  await lab.choose("Split", "At random");
  await lab.click("By setting");
  await expect(lab.panel("sweep")).toContainText("Error by degree");
});

test("11: the length that tells a DNS query from a response", async ({ lab }) => {
  const path = data("course/http.csv.gz");
  await lab.rowsOf([path], "Packet");
  await lab.type("Filter", "dns");
  await lab.rule("dns.flags.response == 1", "response", "query");
  await lab.click("Evaluate");
  await lab.choose("Split", "No split");
  await lab.model("Logistic regression", { logs: false });
  await lab.click("Standardise", "checkbox");
  await lab.choose("Across", "length");
  await lab.choose("Up", "(none)");
  await lab.choose("The model sees", "Only the axes");
  const boundary = Number((await lab.panel("boundary").innerText()).match(/at ([\d.]+) B/)[1]);
  expect(Math.abs(boundary - 99.4)).toBeLessThanOrEqual(0.5);
  const packets = readExport(path).filter((packet) => packet.Protocol === "DNS");
  await lab.expectScore(
    "Accuracy",
    share(packets, (packet) => packet.length > 99.4 === packet.Info.includes("response")),
  );
});

test("12: a device's activity from the rates of windows in a row", async ({ lab }) => {
  await lab.open();
  await lab.drop(filesIn(data("traffic/iot-activity")));
  await lab.click("Features");
  await lab.type("Window", 30);
  await lab.more();
  await lab.type("Windows in a row", 2);
  await lab.model("Random forest");
  await lab.expectPicture("boundary");
  const rows = await expectAccuracyOfPredictions(lab);
  const recalls = [...groupBy(rows, (row) => row.label)].map(([label, own]) =>
    share(own, (row) => row.predicted === label),
  );
  await lab.expectScore("Balanced accuracy", recalls.reduce((a, b) => a + b) / recalls.length);
});

test("13: a network against other models on stacked floods, with their times", async ({ lab }) => {
  const paths = ["normal-iot", "http_flood"].map((name) => data(`course/${name}.csv.gz`));
  await lab.rowsOf(paths, "Packet");
  await lab.click("Sender's recent activity", "checkbox");
  await expect(lab.panel("table")).toContainText(`${grouped(35_177 + 126_328)} packets`);
  await lab.click("Data");
  await lab.type("Most rows of a class", 2000);
  await lab.model("Neural network");
  await lab.type("Hidden layers", "11,11");
  await lab.click("ReLU", "radio");
  await lab.more();
  await lab.click("RMSprop", "radio");
  await lab.type("Batch", 32);
  await lab.type("Epochs", 15);
  await lab.click("Pin this run");
  const rows = await expectAccuracyOfPredictions(lab);
  const accuracy = share(rows, (row) => row.predicted === row.label);
  expect(accuracy).toBeGreaterThan(0.9);
  await lab.choose("Model", "Random forest");
  await lab.click("Compare");
  const cells = await lab
    .panel("compare")
    .locator("tbody tr")
    .first()
    .locator("td")
    .allInnerTexts();
  expect(Number(cells[0])).toBeCloseTo(accuracy, 2);
  expect(cells.slice(3).join()).toMatch(/^[\d.]+ .?s,./);
  await expect(lab.panel("compare").locator("tbody tr")).toHaveCount(2);
});

test("14: header bits, and the ones that matter on the header's layout", async ({ lab }) => {
  await lab.rowsOf(
    ["port80", "port443"].map((name) => data(`course/${name}.pcap`)),
    "Packet",
  );
  await lab.click("Header bits (nPrint)", "checkbox");
  await lab.click("Statistics", "checkbox");
  await lab.click("IPv4", "checkbox");
  await lab.model("Random forest");
  await lab.click("Importance by bit");
  expect((await lab.find("header_importance", /tcp_sprt/)).tip).toContain("not a feature");
  expect((await lab.find("header_importance", /tcp_wsize/)).tip).toMatch(/\d%/);
  const rows = await expectAccuracyOfPredictions(lab);
  expect(new Set(rows.map((row) => row.label))).toEqual(new Set(["port80", "port443"]));
});

test("the assignment: a video's buffer in bands, and the model applied to another file", async ({
  lab,
}) => {
  await lab.open();
  await lab.drop(filesIn(data("traffic/video-qoe")));
  await lab.click("Data");
  await lab.type("Bands", "30,90");
  await lab.model("Random forest");
  const rows = await expectAccuracyOfPredictions(lab);
  expect(new Set(rows.map((row) => row.label)).size).toBeGreaterThan(1);
  await lab.drop(sample("video-1"));
  await lab.choose("Apply the model to", "video-1.pcap.gz");
  const others = parseCsv(await lab.download("Download CSV"));
  expect(new Set(others.map((row) => row.file))).toEqual(new Set(["video-1.pcap.gz"]));
  expect(others.every((row) => row.predicted && !row.label)).toBe(true);
  await expect(lab.panel("predictions").getByRole("img")).toBeVisible();
});

test("the tutorial's network reaches 0.998 on KDD", async ({ lab }) => {
  test.slow();
  await lab.open("page=data");
  await lab.drop([data("tables/kddcup.data_10_percent.gz")]);
  await lab.rule('label contains "normal"', "normal", "attack");
  await lab.type("Rows of attack", 3377);
  await lab.model("Neural network", { logs: false });
  for (const [name, value] of [
    ["Learning rate", 0.001],
    ["Dropout", 0.3],
    ["Epochs", 20],
    ["Hidden layers", "128,64"],
  ]) {
    await lab.type(name, value, { waits: false });
  }
  await lab.idle(240_000);

  expect(Number(await lab.score("Accuracy").innerText())).toBeGreaterThanOrEqual(0.998);
});

test("a network is played, paused and stepped, and a threshold is dragged", async ({
  lab,
  page,
}) => {
  await lab.open("sample=spirals&model=mlp");
  const step = page.getByRole("slider", { name: "Step", exact: true });
  await page.getByRole("button", { name: "Play" }).click();
  await expect.poll(async () => Number(await step.inputValue())).toBeGreaterThan(2);
  await lab.click("Pause");
  const paused = Number(await step.inputValue());
  await lab.click("Next step");
  await expect(step).toHaveValue(String(paused + 1));
  await lab.click("Evaluate");
  await lab.click("ROC and precision");
  const { x, y, width, height } = await lab.panel("roc").locator("canvas").boundingBox();
  await lab.drag({ x: x + width / 2, y: y + height / 2 }, { x: x + width - 20, y: y + 40 });
  await expect(page).toHaveURL(/threshold=0\.\d/);
  await expect(page.locator(".headline .caution")).toContainText("from a probability of");
  await lab.choose("Model", "Random forest");
  await expect(page).not.toHaveURL(/threshold|step/);
});

test("the count of steps follows the model while the step stays", async ({ lab, page }) => {
  await lab.open("sample=moons&model=forest");
  await page.evaluate(() => (location.hash = "sample=curve&model=boosting&step=10"));
  await expect(page.locator(".controls")).toContainText("10 of 50");
});
