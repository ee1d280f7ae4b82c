// Files as people bring them: each guess is named, and its other choice is one click away.
import { expect, sample, test } from "./lab.js";
import { parseCsv, unzipped } from "./reading.js";

const HEADER_LEN = 24;

/** A sample's file header, and each of its records. */
function records(name) {
  const bytes = unzipped(sample(name)[0]);
  const all = [];
  for (let at = HEADER_LEN; at < bytes.length; at += all.at(-1).length)
    all.push(Buffer.from(bytes.subarray(at, at + 16 + bytes.readUInt32LE(at + 8))));
  return { header: bytes.subarray(0, HEADER_LEN), all };
}

test("a packet dated 1970 is left out with one click", async ({ lab, page }) => {
  const { header, all } = records("video-1");
  all[40].writeUInt32LE(0, 0);
  await lab.open("rows=windows&page=features");
  await lab.pick({ "video.pcap": Buffer.concat([header, ...all]) });
  await expect(page.getByRole("alert")).toContainText("1 packet dated 1970-01-01");
  await lab.click("Leave it out");
  await expect(page.getByRole("alert")).toHaveCount(0);
  const windows = await lab.rows();
  expect(windows.reduce((sum, row) => sum + Number(row.packets), 0)).toBe(all.length - 1);
});

test("consecutive files are one capture until they are kept apart", async ({ lab }) => {
  const { header, all } = records("call-1");
  await lab.open("page=data");
  await lab.pick({
    "ring_00001_20270102120000.pcap": Buffer.concat([header, ...all.slice(0, 500)]),
    "ring_00002_20270102120010.pcap": Buffer.concat([header, ...all.slice(500)]),
  });
  const lines = lab.panel("files").locator("tbody tr");
  await expect(lines).toHaveText([/joined with 1 later file/]);
  await lab.click("Keep them apart");
  await expect(lines).toHaveCount(2);
});

test("a refused table is rescued from its message", async ({ lab, page }) => {
  await lab.open("page=features");
  await lab.pick({ "shapes.txt": "colour shape\nred round\nblue square\n" });
  await expect(page.getByRole("alert")).toContainText("shapes.txt");
  await lab.choose("Separator", "Spaces");
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect((await lab.rows()).map((row) => row.shape)).toEqual(["round", "square"]);
});

test("Excel's CSV gets its letters, its numbers and its zeros back", async ({ lab }) => {
  const line = (row) => `Büro;${row % 4 === 3 ? "k.A." : `${row},378`};01067;${row},5\n`;
  const text = `Ort;Dauer;PLZ;Rate\n${Array.from({ length: 24 }, (_, row) => line(row)).join("")}`;
  await lab.open("page=features");
  await lab.pick({ "messung.csv": Buffer.from(text, "latin1") });
  await lab.click("Read as Windows-1252");
  await lab.click("Read it as numbers");
  await lab.choose("Type of PLZ", "Category");
  expect((await lab.rows())[1]).toMatchObject({ Ort: "Büro", Dauer: "1.378", PLZ: "01067" });
});

test("a timeline's columns are shown and can be changed", async ({ lab, page }) => {
  const { header, all } = records("video-1");
  await lab.open("page=data");
  await lab.pick({
    "video.pcap": Buffer.concat([header, ...all]),
    "notes.csv": "what,start,end\nplay,2,5\npause,8,10\n",
  });
  await expect(page.getByRole("combobox", { name: "Starts at" })).toHaveValue("start");
  await expect(page.getByRole("textbox", { name: "Rows of play" })).toHaveAttribute(
    "placeholder",
    "3",
  );
  await lab.choose("Ends at", "(none)");
  await lab.click("States", "radio");
  await expect(page.getByRole("textbox", { name: "Rows of play" })).toHaveAttribute(
    "placeholder",
    "6",
  );
});

test("a named cluster keeps its flows when a file is added", async ({ lab, page }) => {
  await lab.open("model=kmeans&show=descriptions");
  await lab.drop(sample("video-1"));
  await lab.type("Name of cluster 2", "mine");
  const named = async () => {
    await lab.click("Features");
    const rows = parseCsv(await lab.download("Download CSV"));
    return rows.filter((row) => row.label === "mine").map((row) => row.start);
  };
  const before = await named();
  expect(before.length).toBeGreaterThan(0);
  await lab.drop(sample("browsing-1"));
  await expect(page.getByRole("alert")).toContainText("named without browsing-1.pcap.gz");
  expect(await named()).toEqual(before);
});
