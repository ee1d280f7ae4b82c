// A drop in this build beside the same drop in another, whose site PCAPLAB_BEFORE names.
import { serveSite } from "../tests/browser/site.js";
import { input } from "./native.js";
import { inTab } from "./tab.js";
import { headings, isWanted, line, medians, time } from "./table.js";

const INPUTS = [
  ["A million packets, cut at 96 bytes", "cut", 1_000_000],
  ["A million packets, whole", "whole", 1_000_000],
  ["A million flows of one packet", "many-flows", 1_000_000],
  ["A table of 200,000 rows", "noisy", 200_000],
];

export async function before() {
  if (!process.env.PCAPLAB_BEFORE) return;
  const other = await serveSite(process.env.PCAPLAB_BEFORE);
  headings("From the drop", "Other build", "This build", "Ratio");
  for (const [name, kind, size] of INPUTS.filter(([name]) => isWanted(name))) {
    const path = input(kind, size);
    const drop = (tab) => tab.drop(path);
    const { earlier, now } = await medians(async () => ({
      earlier: await inTab("", drop, other),
      now: await inTab("", drop),
    }));
    line(name, time(earlier), time(now), (now / earlier).toFixed(2));
  }
  other.close();
}
