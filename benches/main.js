// The benchmark, which scripts/bench starts. ONLY is a pattern for its lines, and RUNS their repeats.
import { before } from "./before.js";
import { extremes, growth } from "./growth.js";
import { models } from "./models.js";
import { page } from "./page.js";
import { peers } from "./peers.js";
import { site } from "./tab.js";

const PARTS = { peers, models, page, growth, extremes, before };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
try {
  for (const name of names) await PARTS[name]();
} finally {
  site.close();
}
