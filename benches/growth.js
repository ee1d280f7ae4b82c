// Each feature at one and at ten times a size, and inputs at the extremes.
import { commandLine, hasData, input } from "./native.js";
import { inTab } from "./tab.js";
import { headings, isWanted, line, size, time } from "./table.js";

const TABLE = "page=features&show=table";
const LABELLED = "label=rules&rule.0.class=secure&rule.0.filter=tcp.port==443";
const sort = (tab) =>
  tab.time((page) => page.getByRole("button", { name: "length", exact: true }).click());
const open = (name) => (tab) =>
  tab.time((page) => page.getByRole("button", { name, exact: true }).first().click());

/** The input and its usual size, the settings, the command, and what is timed in place of the drop. */
const WORKS = {
  "A million packets to clusters": ["cut", 1e6, "", "run"],
  Flows: ["cut", 1e5, TABLE, "table"],
  "A filter": ["cut", 1e5, `${TABLE}&filter=tcp.port==443 and frame.len>100`, "table"],
  Packets: ["cut", 1e5, `${TABLE}&rows=packets`, "table"],
  Pairs: ["cut", 1e5, `${TABLE}&rows=pairs`, "table"],
  Windows: ["cut", 1e5, `${TABLE}&rows=windows`, "table"],
  "netml's flows": ["cut", 1e5, `${TABLE}&rows=netml`, "table"],
  "nPrint's bits": ["cut", 1e5, `${TABLE}&rows=packets&features=nprint`, "table"],
  "Sorting packets": ["cut", 1e5, `${TABLE}&rows=packets`, "", sort],
  "Packets as CSV": [
    "cut",
    1e5,
    `${TABLE}&rows=packets`,
    "table",
    (tab) => tab.download("Download CSV"),
  ],
  "A tree on packets": ["cut", 1e5, `${LABELLED}&rows=packets`, "run"],
  "The audit, of packets": ["cut", 1e5, `${LABELLED}&rows=packets&page=audit`, "run"],
  "A sweep, on packets": ["cut", 1e5, `${LABELLED}&rows=packets&page=evaluate&show=sweep`, ""],
  Evasion: ["cut", 1e5, `${LABELLED}&page=audit&show=evasion`, "run"],
  "The report": ["cut", 1e5, LABELLED, "export report", open("Report")],
  "A package": [
    "cut",
    1e5,
    `${LABELLED}&page=report`,
    "export package",
    (tab) => tab.download(/package/i),
  ],
  "The Python export": [
    "cut",
    1e5,
    `${LABELLED}&page=report`,
    "export python",
    (tab) => tab.download(/Python/),
  ],
  "A table to a tree": ["noisy", 1e5, "", "run"],
};

const EXTREMES = {
  "Ten million packets": ["cut", 1e7],
  "A capture of 5 GB": ["whole", 5.1e6],
  "A million flows of one packet": ["many-flows", 1e6],
  "One flow of a million packets": ["one-flow", 1e6, TABLE, "table"],
  "Five million rows of 17 columns": ["noisy", 5e6],
  ...(hasData && { "Five million rows of KDD": ["kdd", 5e6] }),
};

async function measure(kind, rows, fragment = "", command = "run", act = undefined) {
  const path = input(kind, rows);
  const cells = await inTab(fragment, async (tab) => {
    const dropped = await tab.drop(path);
    const longest = async () =>
      (await tab.longestTask()) > 0 ? time(await tab.longestTask()) : "under 50 ms";
    return [time(act ? await act(tab) : dropped), size(await tab.bytes()), await longest()];
  });
  return [...cells, command && time(commandLine(command, path, fragment).seconds)];
}

export async function growth() {
  headings(
    "At 100,000 and at ten times that",
    "In the tab",
    "Memory",
    "Longest task",
    "Command line",
  );
  for (const [name, [kind, rows, ...rest]] of Object.entries(WORKS).filter(([name]) =>
    isWanted(name),
  )) {
    const [usual, large] = [
      await measure(kind, rows, ...rest),
      await measure(kind, 10 * rows, ...rest),
    ];
    line(name, ...usual.map((cell, place) => cell && `${cell}; ${large[place]}`));
  }
}

export async function extremes() {
  headings("To all panels", "In the tab", "Memory", "Longest task", "Command line");
  for (const [name, work] of Object.entries(EXTREMES).filter(([name]) => isWanted(name)))
    line(
      name,
      ...(await measure(...work).catch((error) => ((process.exitCode = 1), [error.message]))),
    );
}
