// Textbook algorithms, slow and plain, so that expected numbers owe nothing to the engine.
import { groupBy, sum } from "./reading.js";

export const mean = (values) => sum(values) / values.length;
export const dot = (a, b) => sum(a.map((value, index) => value * b[index]));
export const squaredDistance = (a, b) => sum(a.map((value, index) => (value - b[index]) ** 2));
export const columnsOf = (rows) => rows[0].map((_, index) => rows.map((row) => row[index]));
export const share = (items, test) => items.filter(test).length / items.length;
const commonest = (items) =>
  [...groupBy(items, (item) => item)].toSorted((a, b) => b[1].length - a[1].length)[0][0];

/** A function from a row to its named values, standardised as in `training`. */
export function standardiser(training, names) {
  const scales = names.map((name) => {
    const values = training.map((row) => Number(row[name]));
    const centre = mean(values);
    return { name, centre, spread: Math.sqrt(mean(values.map((own) => (own - centre) ** 2))) };
  });
  return (row) => scales.map(({ name, centre, spread }) => (row[name] - centre) / (spread || 1));
}

export function nearestNeighbours(training, names, k) {
  const scale = standardiser(training, names);
  const known = training.map((row) => ({ label: row.label, place: scale(row) }));
  return (row) => {
    const place = scale(row);
    const distances = known.map((own) => [squaredDistance(own.place, place), own.label]);
    const nearest = distances.sort((a, b) => a[0] - b[0]).slice(0, k);
    return commonest(nearest.map(([, label]) => label));
  };
}

/** The chance that a positive outranks a negative. */
export const auc = (positives, negatives) =>
  mean(positives.map((own) => mean(negatives.map((other) => (Math.sign(own - other) + 1) / 2))));

/** The least-squares polynomial, as a function, by Gram-Schmidt. */
export function polynomial(xs, ys, degree) {
  const parts = [];
  for (let power = 0; power <= degree; power++) {
    const raw = xs.map((x) => x ** power);
    const earlier = parts.map(({ at, values }) => [at, dot(raw, values) / dot(values, values)]);
    const at = (x) => x ** power - sum(earlier.map(([other, weight]) => weight * other(x)));
    const values = xs.map(at);
    parts.push({ at, values, weight: dot(ys, values) / dot(values, values) });
  }
  return (x) => sum(parts.map(({ at, weight }) => weight * at(x)));
}

export function r2(actual, predicted) {
  const centre = mean(actual);
  return 1 - squaredDistance(actual, predicted) / sum(actual.map((own) => (own - centre) ** 2));
}

/** The variances along the first principal components of centred rows, by power iteration. */
export function componentVariances(rows, count) {
  const columns = columnsOf(rows);
  let covariance = columns.map((a) => columns.map((b) => dot(a, b) / rows.length));
  return Array.from({ length: count }, () => {
    let [axis, variance] = [columns.map((_, index) => 1 + index), 0];
    for (let round = 0; round < 500; round++) {
      const next = covariance.map((line) => dot(line, axis));
      variance = Math.sqrt(dot(next, next));
      axis = next.map((value) => value / variance);
    }
    covariance = covariance.map((line, a) =>
      line.map((own, b) => own - variance * axis[a] * axis[b]),
    );
    return variance;
  });
}

/** Multinomial naive Bayes with add-one smoothing, from messages as `{ label, words }`. */
export function naiveBayes(training, vocabulary) {
  const classes = [...groupBy(training, (row) => row.label)].map(([label, rows]) => {
    const words = rows.flatMap((row) => row.words).filter((word) => vocabulary.has(word));
    return { label, rows, total: words.length, seen: groupBy(words, (word) => word) };
  });
  return (words) => {
    const known = words.filter((word) => vocabulary.has(word));
    const evidence = ({ rows, total, seen }) =>
      Math.log(rows.length) +
      sum(
        known.map((word) =>
          Math.log(((seen.get(word)?.length ?? 0) + 1) / (total + vocabulary.size)),
        ),
      );
    return classes.toSorted((a, b) => evidence(b) - evidence(a))[0].label;
  };
}
