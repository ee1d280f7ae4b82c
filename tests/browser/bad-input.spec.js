import { readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, sample, test } from "./lab.js";
import { parseCsv, unzipped } from "./reading.js";

const [CALL, SHELL] = sample("call-1", "shell-1");

/** About 5,000 packets, many times over: gzip members can simply follow each other. */
function repeatedCall(info, name, times) {
  const [path, records] = [
    info.outputPath(`${name}.pcap.gz`),
    gzipSync(unzipped(CALL).subarray(24)),
  ];
  writeFileSync(path, Buffer.concat([readFileSync(CALL), ...Array(times - 1).fill(records)]));
  return path;
}

test("bad files are named with their cause, and what was loaded stays", async ({ lab, page }) => {
  await lab.open();
  await lab.drop([CALL, SHELL]);
  const accuracy = await lab.score("Accuracy").innerText();
  await lab.pick({
    "empty.pcap": "",
    "notes.pcap": "Remember to capture something.\n",
    "old.cap": "snoop\0\0\0\0\0\0\x02",
  });
  await expect(page.getByRole("alert")).toHaveText([
    /notes.pcap: It is not a capture/,
    /empty.pcap: The file is empty/,
    /old.cap: .*snoop.*editcap/,
  ]);
  await expect(lab.score("Accuracy")).toHaveText(accuracy);

  await lab.pick({ "cut.pcap": unzipped(sample("video-1")[0]).subarray(0, 100_001) });
  await expect(page.getByRole("alert").last()).toContainText(
    /cut.pcap: It is cut short inside packet [\d,]+\. Pcaplab uses the first/,
  );
  await expect(page.locator(".confusion tbody th")).toHaveText(["call-1", "cut", "shell-1"]);
});

test("a long load shows progress, leaves the page alive, and can be cancelled", async ({
  lab,
  page,
}, info) => {
  const long = repeatedCall(info, "long", 3000);
  await lab.open();
  await lab.drop([CALL, SHELL]);
  await lab.startDrop([long]);
  await expect
    .poll(() => page.getByRole("progressbar").evaluate((bar) => bar.value), { intervals: [20] })
    .toBeGreaterThan(0);
  await page.getByRole("slider", { name: "Depth" }).fill("1");
  await expect(lab.panel("tree")).toContainText("2 leaves");
  await expect(page.locator("main")).toHaveAttribute("aria-busy", "true");
  await lab.click("Cancel");
  await expect(page.getByRole("progressbar")).toBeHidden();
  await lab.click("Data");
  await expect(lab.panel("files").locator("tbody th")).toHaveText([
    "call-1.pcap.gz",
    "shell-1.pcap.gz",
  ]);
});

test("a worker that dies is replaced, and the experiment comes back", async ({ lab, page }) => {
  await lab.open("max_depth=2");
  await lab.drop([CALL, SHELL]);
  const accuracy = await lab.score("Accuracy").innerText();
  await page.workers()[0].evaluate(
    () =>
      void setTimeout(() => {
        throw new Error("out of memory");
      }),
  );
  await expect(page.getByRole("alert")).toContainText("was restarted");
  await lab.idle();
  await expect(lab.score("Accuracy")).toHaveText(accuracy);
  await lab.slide("Depth", 1);
  await expect(lab.panel("tree")).toContainText("2 leaves");
  lab.errors = lab.errors.filter((error) => !error.includes("out of memory"));
});

test("a sample that cannot be downloaded says so, and can be tried again", async ({
  lab,
  page,
}) => {
  await page.route("**/shell-2.pcap.gz", (route) => route.abort(), { times: 1 });
  await lab.open("sample=apps");
  await expect(page.getByRole("alert")).toContainText("could not be downloaded");
  await page.getByRole("button", { name: "Five kinds of encrypted traffic" }).click();
  await expect(page.locator(".headline")).toContainText("252 flows");
});

test("the first screen takes a drop while the engine is still on its way", async ({
  lab,
  page,
}) => {
  const held = new Promise((resolve) => page.route("**/worker_bg.wasm", resolve));
  await page.goto(lab.site.url);
  await page.locator("input[type=file]").first().setInputFiles(sample("call-1", "video-1"));
  await expect(page.locator("main")).toHaveAttribute("aria-busy", "true");
  await (await held).continue();
  await lab.idle();
  await lab.expectPicture("boundary");
});

test("an engine that cannot be downloaded is named, and leaves no dead page", async ({
  lab,
  page,
}) => {
  await page.route("**/worker_bg.wasm", (route) => route.abort());
  await page.goto(lab.site.url);
  await expect(page.locator("body")).toHaveText(/^Pcaplab could not start.*new tab\.$/);
});

test("a mistyped filter points at its place, and loses nothing", async ({ lab, page }) => {
  await lab.open("sample=apps&page=features");
  await lab.type("Filter", "dns && udp.prt == 53");
  await expect(page.locator(".problem")).toContainText("Did you mean udp.port?");
  expect(await page.locator(".problem pre").innerText()).toBe("dns && udp.prt == 53\n       ^");
  await lab.type("Filter", "dns && udp.port == 53");
  await expect(lab.panel("table")).toContainText("142 flows");
});

test("markup and formulas in names stay text", async ({ lab, page }) => {
  const markup = "<img src=x>";
  // Both names take eleven bytes in a DNS message.
  const renamed = (name) =>
    Buffer.from(
      unzipped(CALL).toString("latin1").replaceAll("\x04meet\x05alder", `\x0a${name}`),
      "latin1",
    );
  await lab.open("rows=packets&filter=dns");
  await lab.pick({ [`${markup}.pcap`]: renamed("<img>12345"), "=1+1.pcap": renamed("=1+1<b>123") });
  await expect(page.locator(".confusion tbody th")).toHaveText([markup, "=1+1"]);
  await lab.click("Features");
  const rows = parseCsv(await lab.download("Download CSV"));
  expect(new Set(rows.map((row) => row.label))).toEqual(new Set([markup, "'=1+1"]));
  expect(
    rows.some((row) => row.dns_name.includes("<img>")) &&
      rows.some((row) => row.dns_name.startsWith("'=1+1")),
  ).toBe(true);
  await lab.type("Filter", 'dns.qry.name contains "<img>"');
  await lab.panel("table").locator("tbody tr").first().click();
  await expect(page.getByRole("region", { name: "One packet" })).toContainText("<img>");
  await expect(page.locator("img, b")).toHaveCount(0);

  await lab.click("Start over");
  await lab.pick({ "cells.csv": `${markup},n\n=1+1,-2\n${markup},3\n` });
  await lab.click("Features");
  await expect(lab.panel("table").getByRole("cell", { name: markup })).toBeVisible();
  expect((await lab.download("Download CSV")).toString()).toContain("\n'=1+1,-2,");
  await expect(page.locator("img")).toHaveCount(0);
});

for (const [fate, befall] of Object.entries({
  changed: (path) => writeFileSync(path, readFileSync(SHELL)),
  removed: rmSync,
})) {
  test(`a file that is ${fate} after the drop keeps its rows, and gives no wrong bytes`, async ({
    lab,
    page,
  }, info) => {
    const path = info.outputPath("call.pcap.gz");
    writeFileSync(path, readFileSync(CALL));
    // Browsers tell a change by the time stamp.
    utimesSync(path, 1e9, 1e9);
    await lab.open();
    await lab.drop([path, SHELL]);
    const accuracy = await lab.score("Accuracy").innerText();
    befall(path);
    const toggleBits = async () => {
      await lab.click("Features");
      await page.getByText("Header bits (nPrint)").click();
      await lab.click("Model");
    };
    await toggleBits();
    await expect(page.locator(".stage .problem")).toContainText(
      "call.pcap.gz has changed or moved",
    );
    await expect(page.locator("canvas:visible, .headline")).toHaveCount(0);
    await toggleBits();
    await expect(lab.score("Accuracy")).toHaveText(accuracy);
  });
}

test("a storm of clicks during a load ends on the picture of the last one", async ({
  lab,
  page,
}, info) => {
  const long = repeatedCall(info, "long", 300);
  await lab.open();
  await lab.drop([CALL, SHELL]);
  await lab.startDrop([long]);
  await page.evaluate(async () => {
    const stages = document.querySelectorAll("nav button");
    for (let click = 0; click <= 7 * 20 + 3; click++) {
      stages[click % 7].click();
      await new Promise((done) => setTimeout(done, click % 5));
    }
  });
  await page.getByRole("slider", { name: "Depth" }).fill("2");
  await lab.idle();
  const shown = async () => [
    await page.locator(".headline").innerText(),
    await page
      .locator("canvas")
      .last()
      .evaluate((own) => own.toDataURL()),
  ];
  await expect(page.locator(".confusion tbody th")).toHaveText(["call-1", "long", "shell-1"]);
  const afterStorm = await shown();
  await lab.open("max_depth=2");
  await lab.drop([CALL, SHELL, long]);
  await expect.poll(shown).toEqual(afterStorm);
});

test("a file that would overfill the tab is refused, and the others stay", async ({
  lab,
  page,
}, info) => {
  test.slow();
  await lab.open("page=data&show=files&filter=frame.number<100");
  await lab.drop([repeatedCall(info, "first", 2000)]);
  await lab.drop([repeatedCall(info, "second", 9000)]);
  await expect(page.getByRole("alert")).toContainText(
    "second.pcap.gz: With it, the captures would hold over 25,000,000",
  );
  await expect(lab.panel("files").locator("tbody th")).toHaveText(["first.pcap.gz"]);
});
