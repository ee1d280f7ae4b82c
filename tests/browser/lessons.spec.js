import { readdirSync } from "node:fs";
import { join } from "node:path";
import { commandLine, expect, sample, test } from "./lab.js";
import { ROOT } from "./site.js";

const GUIDES = ["capturing", "hands-ons"];
const LESSONS = readdirSync(join(ROOT, "public/lessons"))
  .map((name) => name.replace(".md", ""))
  .filter((name) => !GUIDES.includes(name));

for (const name of LESSONS) {
  test(`each step of "${name}" draws, and its numbers are filled in`, async ({ lab, page }) => {
    test.slow();
    await lab.open(`lesson=${name}`);
    const steps = await page.locator(".dots button").count();
    for (let step = 1; step < steps; step++) {
      await page.locator(".predictions input").first().check();
      await lab.click("Explain");
      await expect(page.locator(".predictions .right")).toHaveCount(1);
      await expect(page.locator(".reading")).not.toContainText(/…|{{|\[/);
      await expect(page.locator(".panel").first()).toBeVisible();
      await expect(page.locator(".problem, .message")).toHaveCount(0);
      await lab.click("Continue ›");
    }
    await expect(page.locator(".bench")).toContainText("Drop a capture");
    await lab.drop(sample("browsing-1", "video-1"));
    await expect(page.locator(".panel").first()).toBeVisible();
  });
}

const OWN = `# Mine

<script>window.ran = true</script><img src=x onerror="window.ran = true">

## Moons

It gets {{validation.accuracy}}. [Go deep](#max_depth=9), [or not](javascript:window.ran=true).

\`\`\`experiment
sample=moons
max_depth=1
show=boundary,scores
controls=max_depth
\`\`\`
`;

test("a dropped lesson runs no script, and its step is shared as a widget", async ({
  lab,
  page,
}) => {
  await lab.open();
  await lab.pick({ "mine.md": OWN });
  const { accuracy } = JSON.parse(
    commandLine("run", [], { sample: "moons", max_depth: 1 }),
  ).validation;
  await expect(page.locator(".reading")).toContainText(`It gets ${accuracy.toFixed(2)}.`);
  await expect(page.locator(".reading")).toContainText("<script>");
  await page.getByText("or not").click();
  await lab.click("Go deep", "link");
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  await expect(page.getByRole("slider", { name: "Depth" })).toHaveValue("9");
  await lab.click("Share");
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await lab.open(link.split("#")[1]);
  await expect(page.locator(".embedded").getByRole("slider", { name: "Depth" })).toHaveValue("9");
  await lab.expectPicture("boundary");
});

test("a lesson opens from the first screen or by its path, and keeps its place", async ({
  lab,
  page,
}) => {
  await lab.open();
  await expect(page.locator(".course a")).toHaveCount(LESSONS.length);
  await page.locator('a[href="#lesson=trees"]').click();
  await page.getByRole("button", { name: /^Step 3/ }).click();
  await expect(page).toHaveURL(/#lesson=trees&lesson_step=3&v=1$/);
  const title = await page.locator(".reading h2").innerText();
  await page.reload();
  await expect(page.locator(".reading h2")).toHaveText(title);
  await lab.open("lesson=lessons/trees.md&lesson_step=3");
  await expect(page.locator(".reading h2")).toHaveText(title);
  await lab.open("lesson=https://example.invalid/a.md");
  await expect(page.locator(".problem")).toContainText("only files of this site");
});

test("practice hides its answers, marks mine, and has fresh numbers", async ({ lab, page }) => {
  await lab.open("lesson=practice&topic=matrix");
  const cells = async () =>
    (await page.locator(".given td").allInnerTexts()).map(Number).filter(Boolean);
  const [found, missed] = await cells();
  await expect(page.locator(".explanation")).toHaveCount(0);
  await lab.type("What is its recall?", 0.01);
  await expect(page.locator(".tasks li").nth(1)).toContainText("Not yet");
  await lab.type("What is its recall?", (found / (found + missed)).toFixed(3));
  await expect(page.locator(".tasks li").nth(1)).toContainText("Right");
  await lab.click("New numbers");
  expect((await cells()).slice(0, 2)).not.toEqual([found, missed]);
  await expect(page.locator(".explanation")).toHaveCount(0);
});

test("the glossary says what hovering says", async ({ lab, page }) => {
  await lab.open("sample=moons");
  const help = await page.locator('[data-score="Baseline"] .term').getAttribute("data-help");
  await lab.open("lesson=glossary");
  await expect(page.getByRole("row", { name: /^Baseline/ })).toContainText(help);
});
