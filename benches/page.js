// How the page feels: from a control to its picture, its longest task, and its download.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { DIST } from "../tests/browser/site.js";
import { input } from "./native.js";
import { IDLE, inTab, site } from "./tab.js";
import { headings, isWanted, line, median, medians, size, time } from "./table.js";

/** The view, and the slider that is moved. */
const VIEWS = [
  ["sample=apps", "Depth"],
  ["sample=apps&model=logistic", "Freedom (C)"],
  ["sample=apps&model=knn", "Neighbours (k)"],
  ["sample=apps&model=kmeans", "Clusters"],
  ["sample=apps&model=hierarchical", "Clusters"],
  ["sample=apps&model=forest", "Depth"],
  ["sample=attacks", "Depth"],
  ["sample=moons&model=svm", "Freedom (C)"],
];

async function slide(tab, name) {
  const [slider, seconds] = [tab.page.getByRole("slider", { name, exact: true }), []];
  const first = Number(await slider.inputValue()) > 7 ? 2 : Number(await slider.inputValue()) + 1;
  for (let stop = first; stop < first + 5; stop++) {
    seconds.push(await tab.time(() => slider.fill(String(stop)), `${IDLE}`));
    await tab.page.waitForTimeout(300);
  }
  return { seconds: median(seconds), longest: await tab.longestTask() };
}

function print(name, { seconds, longest }) {
  line(name, time(seconds), longest > 0 ? time(longest) : "under 50 ms");
}

export async function page() {
  headings("A slider to its picture", "Time", "Longest task on the page");
  for (const [view, name] of VIEWS.filter(([view]) => isWanted(view)))
    print(`\`${view}\``, await medians(() => inTab(view, (tab) => slide(tab, name))));
  const afterDrop = (tab) => tab.drop(input("cut", 1e6)).then(() => slide(tab, "Clusters"));
  if (isWanted("million"))
    print("A million packets, from the drop on", await medians(() => inTab("", afterDrop)));

  await inTab("", () => {});
  headings("A first visit", "Gzipped");
  const code = Object.keys(site.sent).filter((name) => /\.(html|js|wasm|css)$/.test(name));
  const sizes = code.map((name) => gzipSync(readFileSync(join(DIST, name)), { level: 9 }).length);
  code.forEach(
    (name, place) => sizes[place] > 1e5 && line(name.split("/").pop(), size(sizes[place])),
  );
  line("All code and styles", size(sizes.reduce((sum, own) => sum + own)));
}
