// Small readers of the tests' own, so that expected numbers owe nothing to the engine.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

export const unzipped = (path) =>
  path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path);

/** Rows as objects. Cells may be quoted, but hold no line breaks. */
export function parseCsv(text, separator = ",") {
  const cell = new RegExp(`(?:^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  const cells = (line) =>
    [...line.matchAll(cell)].map((found) => found[1]?.replaceAll('""', '"') ?? found[2]);
  const [names, ...rows] = text.toString().split(/\r?\n/).filter(Boolean).map(cells);
  return rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]])));
}

/** A Wireshark export with dates, with `seconds` since the first packet and a numeric `length`. */
export function readExport(path) {
  const rows = parseCsv(unzipped(path));
  const micros = ({ Time }) => Date.parse(`${Time.slice(0, 19)}Z`) * 1000 + Number(Time.slice(20));
  return rows.map((row) => ({
    ...row,
    seconds: (micros(row) - micros(rows[0])) / 1e6,
    length: Number(row.Length),
  }));
}

/** A little-endian pcap, in microseconds. */
export function readPcap(bytes) {
  const packets = [];
  for (let at = 24; at < bytes.length;) {
    const [seconds, micros, captured, length] = [0, 4, 8, 12].map((offset) =>
      bytes.readUInt32LE(at + offset),
    );
    packets.push({
      seconds: seconds + micros / 1e6,
      length,
      frame: bytes.subarray(at + 16, at + 16 + captured),
    });
    at += 16 + captured;
  }
  return packets;
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const grouped = (number) => number.toLocaleString("en-US");

export function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export function groupBy(items, key) {
  const groups = new Map();
  for (const item of items)
    (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

const SIZES = { k: 1e3, M: 1e6, G: 1e9, ms: 1e-3, µs: 1e-6, h: 3600, days: 86_400 };

/** "1.5 kB" as 1500, and "20 ms" as 0.02. */
export function measured(text) {
  const [number, unit = ""] = text.replaceAll(",", "").split(" ");
  return Number(number) * (SIZES[unit] ?? SIZES[unit[0]] ?? 1);
}
