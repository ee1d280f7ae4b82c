// Times each model's training in the built page: node benches/models.js TABLE.csv
// The table needs a column "label". benches/native_models.py times scikit-learn on the same rows.
import { resolve } from "node:path";
import { chromium } from "@playwright/test";
import config from "../playwright.config.js";
import { serveSite } from "../tests/browser/site.js";

const MODELS = [
  "tree&max_depth=none",
  "forest",
  "boosting",
  "logistic",
  "gaussian_nb",
  "mlp&epochs=10",
  "kmeans",
  "pca",
  "isolation_forest",
];

const site = await serveSite();
const browser = await chromium.launch(config.use.launchOptions);
for (const model of MODELS) {
  const page = await browser.newPage();
  await page.goto(`${site.url}#model=${model}&embed=1&show=compare&log=0&split=none`);
  await page.setInputFiles("input[type=file]", resolve(process.argv[2]));
  const cell = page.locator('[data-panel="compare"] tbody td').nth(3);
  console.log(model.padEnd(22), await cell.innerText({ timeout: 600_000 }));
  await page.close();
}
await browser.close();
site.close();
