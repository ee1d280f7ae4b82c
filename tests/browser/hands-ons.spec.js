// The course's exercises on data, done with the page's controls alone.
import { join } from "node:path";
import { data, expect, sample, test } from "./lab.js";
import {
  groupBy,
  grouped,
  measured,
  parseCsv,
  quantile,
  readExport,
  readPcap,
  sum,
  unzipped,
} from "./reading.js";
import { ROOT } from "./site.js";

/** The summary shows four significant digits. */
async function expectSummary(lab, name, expected) {
  const shown = (await lab.summary(name).allInnerTexts()).map(measured);
  expected.forEach((value, index) =>
    expect(
      Math.abs(shown[index] - value),
      `${name}: ${shown[index]} for ${value}`,
    ).toBeLessThanOrEqual(value * 6e-4),
  );
}

async function expectDistribution(lab, column, values) {
  await lab.choose("Across", column);
  await expectSummary(lab, `${column}: mean`, [sum(values) / values.length]);
  await expectSummary(lab, `${column}: median`, [quantile(values, 0.5)]);
  await expectSummary(lab, `${column}: 90th percentile`, [quantile(values, 0.9)]);
  await lab.expectPicture("cdf");
}

const gaps = (packets) =>
  packets
    .slice(1)
    .map((packet, index) => Math.round((packet.seconds - packets[index].seconds) * 1e6) / 1e6);

const CAPTURES = {
  "the sample": () => ({ path: sample("browsing-3")[0], seconds: 30 }),
  "the course's capture": () => ({ path: data("course/uchicagocs-20220922.pcap"), seconds: 2 }),
};

for (const [name, capture] of Object.entries(CAPTURES)) {
  test(`01: count, duration, sizes and gaps of ${name}, without its tail`, async ({ lab }) => {
    const { path, seconds } = capture();
    const all = readPcap(unzipped(path));
    const packets = all.filter((packet) => packet.seconds - all[0].seconds < seconds);
    await lab.rowsOf([path], "Packet");
    await expect(lab.panel("table")).toContainText(`${grouped(all.length)} packets`);
    await lab.type("Filter", `frame.time_relative < ${seconds}`);
    await lab.explore("Summary", "CDF");
    await expect(lab.summary("Packets")).toHaveText([grouped(packets.length)]);
    await expectSummary(lab, "Duration", [packets.at(-1).seconds - packets[0].seconds]);
    await expectDistribution(
      lab,
      "length",
      packets.map((packet) => packet.length),
    );
    await expectDistribution(
      lab,
      "gap",
      gaps(packets).filter((gap) => gap >= 0),
    );
  });
}

test("01: round trips of the sample's handshakes", async ({ lab }) => {
  const packets = parseCsv(unzipped(join(ROOT, "tests/fixtures/tshark.tsv.gz")), "\t");
  const isAlone = (stream) => stream.filter((packet) => packet.tcp_flags & 2).length === 2;
  const clean = [...groupBy(packets, (packet) => packet.tcp_stream).values()].filter(isAlone);
  await lab.rowsOf(sample("browsing-3"), "Packet");
  await lab.type("Filter", "tcp.flags.syn == 1 && tcp.flags.ack == 1");
  await lab.explore("Summary");
  await expectSummary(lab, "Median round trip", [
    quantile(
      clean.map((stream) => Number(stream.find((packet) => packet.tcp_flags === "18").ack_rtt)),
      0.5,
    ),
  ]);
});

test("01: round-trip time and lost packets in a CSV export", async ({ lab }) => {
  const packets = readExport(data("course/http.csv.gz"));
  await lab.rowsOf([data("course/http.csv.gz")], "Packet");
  await lab.explore("Summary");
  await expect(lab.summary("Retransmissions")).toHaveText([
    String(packets.filter(({ Info }) => /Retransmission|Out-Of-Order/.test(Info)).length),
  ]);
  const reply = packets.find(({ Info }) => /^\d+ +> +\d+ \[SYN, ACK\]/.test(Info));
  const syn = packets.find(
    ({ Info }) => Info.startsWith(reply.Info.match(/> +(\d+)/)[1]) && Info.includes("[SYN]"),
  );
  await lab.type("Filter", `frame.number == ${reply["No."]}`);
  await expectSummary(lab, "Median round trip", [reply.seconds - syn.seconds]);
});

test("02: web browsing and log4j scans, side by side", async ({ lab }) => {
  const files = [data("course/http.csv.gz"), data("course/log4j.csv.gz")];
  const both = files.map(readExport);
  await lab.rowsOf(files, "Packet");
  await lab.explore("Summary", "Protocol mix", "CDF", "Histogram");
  await expect(lab.summary("Packets")).toHaveText(["24,798", "80,843", "105,641"]);
  await expectSummary(
    lab,
    "Duration",
    both.map((packets) => packets.at(-1).seconds),
  );
  await expectSummary(
    lab,
    "Distinct destinations",
    both.map((packets) => new Set(packets.map((packet) => packet.Destination)).size),
  );
  await lab.choose("Across", "length");
  await expectSummary(
    lab,
    "length: median",
    both.map((packets) =>
      quantile(
        packets.map((packet) => packet.length),
        0.5,
      ),
    ),
  );
  await lab.expectPicture("histogram");

  await lab.click("Packets", "radio");
  const [web, scans] = both.map((packets) =>
    grouped(packets.filter((packet) => packet.Protocol === "TCP").length),
  );
  expect((await lab.find("protocols", /^TCP/)).tip).toContain(`http: ${web}\nlog4j: ${scans}`);
  await lab.choose("Across", "gap");
  await expectSummary(
    lab,
    "gap: 90th percentile",
    both.map((packets) =>
      quantile(
        gaps(packets).filter((gap) => gap >= 0),
        0.9,
      ),
    ),
  );
  await expect(lab.panel("cdf").locator("canvas")).toHaveAccessibleName(/gap, on a log axis/);
});

test("03: Netflix's servers, by name and by DNS, with their segments", async ({ lab }) => {
  const packets = readExport(data("course/netflix.csv.gz"));
  const isNetflix = (text) => /nflxvideo|netflix|nflxso|nflxext/.test(text);
  const id = ({ Info }) => Info.match(/0x\w{4}/)?.[0];
  const asked = new Set(
    packets.filter(({ Info }) => /^Standard query 0x/.test(Info) && isNetflix(Info)).map(id),
  );
  const answers = packets.filter(
    (packet) => packet.Info.startsWith("Standard query response") && asked.has(id(packet)),
  );
  const addresses = new Set(answers.flatMap(({ Info }) => Info.match(/\d+\.\d+\.\d+\.\d+/g) ?? []));
  const byAddress = packets.filter(
    ({ Source, Destination }) => addresses.has(Source) || addresses.has(Destination),
  );
  const byName = packets.filter(
    ({ Source, Destination }) => isNetflix(Source) || isNetflix(Destination),
  );
  expect([byAddress.length, byName.length]).toEqual([401, 136_873]);

  await lab.rowsOf([data("course/netflix.csv.gz")], "Packet");
  await lab.type("Server name", "nflxvideo, netflix, nflxso, nflxext");
  await expect(lab.panel("table")).toContainText(
    `${grouped(byAddress.length + byName.length)} packets`,
  );

  await lab.choose("One row is a", "Pair of addresses");
  const servers = parseCsv(await lab.download("Download CSV"));
  expect(servers.length).toBeGreaterThan(4);
  for (const row of servers) {
    const down = packets.filter(
      ({ Source, Destination }) => Source === row.dst_ip && Destination === row.src_ip,
    );
    const up = packets.filter(
      ({ Source, Destination }) => Source === row.src_ip && Destination === row.dst_ip,
    );
    const isEmpty = (packet) => !packet || / Len=0\b/.test(packet.Info);
    const segments = down.filter(
      (packet, index) => !isEmpty(packet) && isEmpty(down[index - 1]),
    ).length;
    expect(isNetflix(row.server)).toBe(true);
    expect([row.fwd_packets, row.bwd_bytes, row.bwd_runs].map(Number)).toEqual([
      up.length,
      sum(down.map((packet) => packet.length)),
      segments,
    ]);
  }
  await lab.choose("One row is a", "Window");
  await lab.type("Window", 10);
  const windows = parseCsv(await lab.download("Download CSV"));
  expect(sum(windows.map((row) => Number(row.segments)))).toBe(
    sum(servers.map((row) => Number(row.bwd_runs))),
  );
});

test("05: source-destination pairs, in a table that sorts", async ({ lab }) => {
  const pairs = [
    ...groupBy(
      readExport(data("course/netflix.csv.gz")),
      ({ Source, Destination }) => `${Source} ${Destination}`,
    ).values(),
  ];
  const bytes = (pair) => sum(pair.map((packet) => packet.length));
  const [largest] = pairs.toSorted((a, b) => bytes(b) - bytes(a));
  await lab.rowsOf([data("course/netflix.csv.gz")], "Pair of addresses");
  await lab.click("One way", "radio");
  await expect(lab.panel("table")).toContainText(`${pairs.length} pairs`);
  await lab.click("bytes");
  const top = lab.panel("table").locator("tbody tr").first();
  for (const text of [largest[0].Source, grouped(largest.length), `${grouped(bytes(largest))} B`])
    await expect(top).toContainText(text);
  const row = parseCsv(await lab.download("Download CSV")).find(
    (own) => Number(own.bytes) === bytes(largest),
  );
  const seconds = largest.at(-1).seconds - largest[0].seconds;
  expect(Number(row.duration)).toBeCloseTo(seconds, 6);
  expect(Number(row.bytes_per_s)).toBeCloseTo(bytes(largest) / seconds, 3);
});

test("06: netml's features, their widths, and the packets of one flow", async ({ lab, page }) => {
  const golden = (kind) => parseCsv(unzipped(data(`golden/port80-400.netml.${kind}.csv`)));
  await lab.rowsOf([data("golden/port80-400.pcap")], "netml flow");
  await expect(lab.panel("table")).toContainText("45 flows");
  const families = {
    IAT: "First gaps (IAT)",
    SIZE: "First sizes (SIZE)",
    SAMP_NUM: "Packets over time (SAMP_NUM)",
    SAMP_SIZE: "Bytes over time (SAMP_SIZE)",
  };
  for (const label of Object.values(families)) await lab.click(label, "checkbox");
  const rows = parseCsv(await lab.download("Download CSV"));
  expect(rows.map((row) => Number(row.bytes_rate))).toEqual(
    golden("STATS").map((row) => Number(row.bytes_rate)),
  );
  for (const kind of Object.keys(families)) {
    const vector = (row, pattern) =>
      Object.keys(row)
        .filter((name) => pattern.test(name))
        .map((name) => Number(row[name]));
    expect(rows.map((row) => vector(row, new RegExp(`^${kind}_\\d`, "i")))).toEqual(
      golden(kind).map((row) => vector(row, /^f\d/)),
    );
  }
  await expect(lab.panel("columns").locator("tr", { hasText: "iat_*" })).toContainText(
    "20 columns",
  );

  await lab.panel("table").locator("tbody tr").first().click();
  await expect(page.getByRole("region", { name: "Packets" }).locator("table")).toHaveAttribute(
    "aria-rowcount",
    String(Number(golden("STATS")[0].num_pkts) + 1),
  );

  // With a quantile of 1 and no gap over the longest flow's duration, a row is a whole one-way connection.
  await lab.type("Quantile", 1);
  await lab.type("Fewest packets", 10);
  const frames = readPcap(unzipped(data("golden/port80-400.pcap"))).map((packet) => packet.frame);
  const long = [...groupBy(frames, (frame) => frame.toString("hex", 26, 38)).values()].filter(
    (flow) => flow.length >= 10,
  );
  await expect(lab.panel("table")).toContainText(`${long.length} flows`);
  await expect(lab.panel("columns").locator("tr", { hasText: /^size_\*/ })).toContainText(
    `${Math.max(...long.map((flow) => flow.length))} columns`,
  );
});
