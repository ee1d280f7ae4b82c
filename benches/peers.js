// Reading files: the page beside NFStream, nPrint, netml and pandas.
import { capturePeer, hasData, input, modelPeer, nprint } from "./native.js";
import { PICTURE, inTab } from "./tab.js";
import { comparison, headings, isWanted, line, medians, numberIn, time } from "./table.js";

const TABLE = "page=features&show=table";
const ROWS = ".grid tbody td";

async function rowCount(tab) {
  await tab.page.getByRole("button", { name: "Features", exact: true }).click();
  await tab.page.waitForSelector(ROWS);
  return numberIn(await tab.text('[data-panel="table"] .heading'));
}

async function beside(name, path, fragment, selector, peer, slack) {
  if (!isWanted(name)) return;
  const measure = async () => {
    const [ours, own] = await inTab(fragment, async (tab) => [
      await tab.drop(path(), selector),
      await rowCount(tab),
    ]);
    const { seconds, result } = peer(path());
    return { ours, own, theirs: seconds, other: result };
  };
  comparison(name, await medians(measure), slack);
}

async function bits() {
  const path = input("whole", 100_000);
  const measure = (tab) =>
    tab
      .drop(path, ROWS)
      .then(async (table) => ({ table, csv: table + (await tab.download("Download CSV")) }));
  const ours = await medians(() => inTab(`${TABLE}&rows=packets&features=nprint`, measure));
  const theirs = nprint(path)?.seconds;
  for (const [form, seconds] of [
    ["as a table", ours.table],
    ["as CSV", ours.csv],
  ]) {
    const peer = theirs ? [time(theirs), (theirs / seconds).toFixed(1)] : ["not installed", ""];
    line(`nPrint's bits of 100,000 packets, ${form}`, time(seconds), ...peer, "");
  }
}

export async function peers() {
  headings("From the drop", "In the tab", "Peer", "Ratio", "Rows of each");
  const nfstream = (path) => capturePeer("nfstream", path);
  for (const [kind, what] of [
    ["cut", "cut at 96 bytes"],
    ["whole", "whole"],
  ])
    await beside(
      `A million packets, ${what}, to the first picture; NFStream`,
      () => input(kind, 1e6),
      "",
      PICTURE,
      nfstream,
      0.05,
    );
  if (isWanted("nPrint")) await bits();
  await beside(
    "STATS of 100,000 packets; netml",
    () => input("whole", 100_000),
    `${TABLE}&rows=netml`,
    ROWS,
    (path) => capturePeer("netml", path),
    0,
  );
  if (hasData)
    await beside(
      "The KDD file; pandas",
      () => input("kdd", 494_021),
      TABLE,
      ROWS,
      (path) => modelPeer("pandas", path, 0),
      0,
    );
}
