// Repeats measurements, and prints them as Markdown.
const RUNS = Number(process.env.RUNS ?? 3);
const ONLY = new RegExp(process.env.ONLY ?? "", "i");
const UNITS = { µs: 1e-6, ms: 1e-3, k: 1e3, M: 1e6 };

export const isWanted = (name) => ONLY.test(name);

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median of each field of what `measure` gives for the seeds 0, 1, 2 ... */
export async function medians(measure) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await measure(run));
  return Object.fromEntries(
    Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]),
  );
}

/** The first number in the page's "1.5 ms", "12,345 flows" or "1.2M". */
export function numberIn(text) {
  const [, digits, unit] = text.match(/(-?\d[\d,.]*) ?(µs|ms|k\b|M\b)?/);
  return Number(digits.replaceAll(",", "")) * (UNITS[unit] ?? 1);
}

export const time = (seconds) =>
  seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
export const size = (bytes) => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 2 : 0)} MB`;
export const figure = (number) =>
  number.toLocaleString("en", Number.isInteger(number) ? {} : { maximumSignificantDigits: 4 });

export const line = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export function headings(...names) {
  console.log();
  line(...names);
  console.log(`|${"---|".repeat(names.length)}`);
}

/** Results that differ by more than `slack` fail the run: then the two did not do the same work. */
export function comparison(name, { ours, theirs, own, other }, slack) {
  const isAlike = Math.abs(own - other) <= slack * Math.max(1, Math.abs(other));
  if (!isAlike) process.exitCode = 1;
  line(
    name,
    time(ours),
    time(theirs),
    (theirs / ours).toFixed(1),
    `${figure(own)} and ${figure(other)}${isAlike ? "" : " DIFFER"}`,
  );
  return theirs / ours;
}
