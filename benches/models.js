// Training: the time that the page's Compare table gives, beside scikit-learn's on the same rows.
import { hasData, input, modelPeer } from "./native.js";
import { inTab } from "./tab.js";
import { comparison, headings, isWanted, line, medians, numberIn } from "./table.js";

// Without a clock, a split by time goes by the order of the rows.
const COMMON = "embed=1&allow_drop=1&show=compare,scores&log=0&split=time&test_share=0";
const NETWORK = "hidden_layer_sizes=128,64&epochs=3&learning_rate_init=0.003";

/** The peer's name for it, its rows, its settings, the score to compare, and how far that may differ. */
const ON_KDD = [
  ["tree", 125_000, "max_depth=none", "Accuracy", 0.002],
  ["forest", 125_000, "", "Accuracy", 0.002],
  ["bagging", 125_000, "", "Accuracy", 0.002],
  ["boosting", 125_000, "", "Accuracy", 0.01],
  ["logistic", 125_000, "", "Accuracy", 0.01],
  ["gaussian_nb", 125_000, "", "Accuracy", 0.01],
  ["multinomial_nb", 125_000, "", "Accuracy", 0.01],
  ["knn", 12_500, "", "Accuracy", 0.002],
  ["svm", 6250, "", "Accuracy", 0.002],
  ["mlp", 125_000, NETWORK, "Accuracy", 0.002],
  ["linear", 125_000, "target=f22&drop=label", "R²", 0.01],
  ["kmeans", 100_000, "n_clusters=8", "Inertia", 0.1],
  ["gmm", 10_000, "n_clusters=5", "Adjusted Rand", 0.2],
  ["dbscan", 4000, "eps=1.5", "Noise", 0],
  ["hierarchical", 3000, "", "Adjusted Rand", 0.01],
  ["pca", 125_000, "", "Variance kept", 0.01],
  ["autoencoder", 62_500, "encoder_epochs=3", "Variance kept", 0.15],
  ["tsne", 1500, "", "Trustworthiness", 0.01],
  ["isolation_forest", 125_000, "normal=class:normal", "AUC", 0.02],
];

const ON_NOISE = [
  ["tree", 125_000, "max_depth=none", "Accuracy", 0.015],
  ["few_trees", 125_000, "model=forest&n_estimators=20", "Accuracy", 0.015],
  ["boosting", 125_000, "", "Accuracy", 0.05],
  ["logistic", 125_000, "", "Accuracy", 0.01],
  ["kmeans", 100_000, "n_clusters=8", "Inertia", 0.03],
];

async function compare(kind, [work, rows, settings, score, slack]) {
  const measure = async (seed) => {
    const path = input(kind, rows);
    const fragment = `${COMMON}&seed=${seed}&${settings.includes("model=") ? "" : `model=${work}&`}${settings}`;
    const [ours, own] = await inTab(fragment, async (tab) => {
      await tab.drop(path);
      const cells = await tab.page.locator('[data-panel="compare"] tbody td').allInnerTexts();
      // Neighbours learn nothing, and do their work when asked.
      const seconds = work === "knn" ? (numberIn(cells[4]) * rows) / 5 : numberIn(cells[3]);
      return [seconds, numberIn(await tab.text(`[data-score="${score}"] dd`))];
    });
    const { seconds, result } = modelPeer(work, path, seed);
    return { ours, own, theirs: seconds, other: result };
  };
  return comparison(
    `\`${work}\`, ${rows.toLocaleString("en")} rows (${score})`,
    await medians(measure),
    slack,
  );
}

export async function models() {
  const tables = [
    ["Models on KDD", "distinct-kdd", hasData ? ON_KDD : []],
    ["Models on noisy classes", "noisy", ON_NOISE],
  ];
  for (const [title, kind, all] of tables) {
    const [works, ratios] = [all.filter(([work]) => isWanted(`${kind} ${work}`)), []];
    if (works.length === 0) continue;
    headings(title, "In the tab", "scikit-learn", "Ratio", "Score of each");
    for (const work of works) ratios.push(await compare(kind, work));
    const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
    line("Geometric mean", "", "", mean.toFixed(1), "");
  }
}
