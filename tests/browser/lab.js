// Drives the page as a student would.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { parseCsv } from "./reading.js";
import { ROOT, serveSite } from "./site.js";

export { expect };

export const sample = (...names) =>
  names.map((name) => join(ROOT, `public/samples/apps/${name}.pcap.gz`));

/** A path in the folder of other people's data. Without the folder, the test is skipped. */
export function data(path) {
  base.skip(!process.env.PCAPLAB_DATA, "needs PCAPLAB_DATA");
  return join(process.env.PCAPLAB_DATA, path);
}

/** netml's twelve statistics. */
export const STATS =
  "duration pkts_rate bytes_rate mean std q1 median q3 min max num_pkts num_bytes".split(" ");

export const TWO_CAPTURES = {
  "the sample": () => sample("browsing-1", "video-1"),
  "the course's captures": () => [data("course/http.csv.gz"), data("course/log4j.csv.gz")],
};

export const filesIn = (folder) => readdirSync(folder).map((name) => join(folder, name));

/** What the command line prints. `cargo test` builds it. */
export function commandLine(command, files, settings) {
  const program = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/pcaplab");
  const sets = Object.entries(settings).flatMap(([key, value]) => ["--set", `${key}=${value}`]);
  return execFileSync(program, [command, ...files, ...sets], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: "pipe",
  });
}

export class Lab {
  /** `root` is the page, or a frame in it. */
  constructor(page, site, root = page) {
    Object.assign(this, { page, site, root });
  }

  async open(fragment = "") {
    await this.page.goto("about:blank");
    await this.page.goto(`${this.site.url}#${fragment}`);
    await this.idle();
  }

  async idle(timeout = 60_000) {
    await this.root.locator('main[aria-busy="false"]').waitFor({ timeout });
  }

  /** A real drag from the desktop, which the browser turns into events and File objects. */
  async startDrop(files) {
    const session = await this.page.context().newCDPSession(this.page);
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", {
        type,
        x: 600,
        y: 300,
        data: { items: [], files, dragOperationsMask: 1 },
      });
    }
  }

  async drop(files) {
    await this.startDrop(files);
    await expect(this.root.locator(".veil")).toBeHidden();
    await this.idle();
  }

  /** Files given as `{ name: content }`, through the file picker. */
  async pick(contents) {
    const files = Object.entries(contents).map(([name, content]) => ({
      name,
      mimeType: "",
      buffer: Buffer.from(content),
    }));
    await this.root.locator("input[type=file]").first().setInputFiles(files);
    await this.idle();
  }

  async click(name, role = "button") {
    await this.root.getByRole(role, { name, exact: true }).first().click();
    await this.idle();
  }

  async choose(name, label) {
    await this.root.getByRole("combobox", { name, exact: true }).selectOption({ label });
    await this.idle();
  }

  async type(name, text, { waits = true } = {}) {
    const box = this.root.getByRole("textbox", { name, exact: true });
    await box.fill(String(text));
    await box.press("Enter");
    if (waits) await this.idle();
  }

  async slide(name, value) {
    await this.root.getByRole("slider", { name, exact: true }).fill(String(value));
    await this.idle();
  }

  async more() {
    for (const closed of await this.root.locator(".controls details:not([open]) summary").all())
      await closed.click();
  }

  async rowsOf(files, kind) {
    await this.open();
    await this.drop(files);
    await this.click("Features");
    await this.choose("One row is a", kind);
  }

  /** The whole table, as the Features page downloads it. */
  async rows() {
    await this.click("Features");
    return parseCsv(await this.download("Download CSV"));
  }

  /** Labels the rows that match `filter` as `name`, and the others as `rest`. */
  async rule(filter, name, rest) {
    await this.click("Data");
    await this.choose("Label from", "Rules");
    await this.type("Condition 1", filter);
    await this.type("Class 1", name);
    await this.type("Otherwise", rest);
  }

  async model(name, { logs = true } = {}) {
    await this.click("Model");
    await this.choose("Model", name);
    if (logs) return;
    await this.more();
    await this.click("Logs of heavy tails", "checkbox");
  }

  /** Expects a score to be `value`, to as many decimals as it shows. */
  async expectScore(name, value) {
    const shown = await this.score(name).innerText();
    expect(shown, name).toBe(value.toFixed(shown.split(".")[1].length));
  }

  /** Shows just these panels on the Explore page. */
  async explore(...names) {
    await this.click("Explore");
    const chips = this.root.getByRole("group", { name: "Show" });
    for (const name of names) await chips.getByLabel(name, { exact: true }).check();
    for (const label of await chips.locator("label:has(:checked)").allInnerTexts()) {
      if (!names.includes(label)) await chips.getByLabel(label, { exact: true }).uncheck();
    }
    await this.idle();
  }

  panel(key) {
    return this.root.locator(`[data-panel="${key}"]`);
  }

  score(name) {
    return this.root.locator(`[data-score="${name}"] dd`).first();
  }

  /** The cells of one line of the summary. */
  summary(name) {
    return this.panel("summary")
      .locator("tr", { has: this.page.getByRole("rowheader", { name, exact: true }) })
      .locator("td");
  }

  /** Expects a figure with colour on it, which axes and text alone do not have. */
  async expectPicture(key) {
    const coloured = await this.panel(key)
      .locator("canvas")
      .evaluate((canvas) => {
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        let count = 0;
        for (let at = 0; at < data.length; at += 4)
          count += data[at + 3] > 100 && Math.abs(data[at] - data[at + 2]) > 50;
        return count;
      });
    expect(coloured, `coloured pixels in ${key}`).toBeGreaterThan(1500);
  }

  /** Finds something in a figure by its tip, with the arrow keys. Returns the tip and its centre. */
  async find(key, pattern) {
    const canvas = this.panel(key).locator("canvas");
    for (let stop = 0; stop < 400; stop++) {
      await canvas.press(stop ? "ArrowRight" : "Home");
      const tip = await this.root.locator(".tooltip").innerText();
      if (pattern.test(tip)) {
        const box = await this.panel(key).locator(".lit").boundingBox();
        return { tip, x: box.x + box.width / 2, y: box.y + box.height / 2 };
      }
    }
    throw new Error(`nothing in ${key} says ${pattern}`);
  }

  async drag(from, to) {
    await this.page.mouse.move(from.x, from.y);
    await this.page.mouse.down();
    await this.page.mouse.move(to.x, to.y, { steps: 6 });
    await this.page.mouse.up();
    await this.idle();
  }

  /** Waits for the audit too, which the page does not count as work. */
  async audited() {
    await this.root.locator('.audit-summary[aria-busy="false"]').waitFor();
  }

  async download(name) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.click(name)]);
    return readFileSync(await download.path());
  }
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const site = await serveSite();
      await use(site);
      site.close();
    },
    { scope: "worker" },
  ],
  lab: async ({ page, site }, use) => {
    const lab = Object.assign(new Lab(page, site), { errors: [] });
    page.on("pageerror", (error) => lab.errors.push(error.message));
    await use(lab);
    expect(lab.errors).toEqual([]);
  },
});
