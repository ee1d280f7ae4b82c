import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, sample, test } from "./lab.js";
import { unzipped } from "./reading.js";
import { DIST, listen } from "./site.js";

test("after a drop, nothing is requested but the site's own files", async ({ lab, page, site }) => {
  await lab.open();
  const requests = [];
  page.context().on("request", (request) => requests.push(request));
  const served = site.requests.length;
  await lab.drop(sample("call-1", "video-1"));
  await page.locator(".confusion button").first().click();
  await lab.idle();
  for (const name of ["Data", "Features", "Explore", "Evaluate", "Share"]) await lab.click(name);

  const isOwnFile = (url) =>
    url.startsWith(site.url) && existsSync(join(DIST, url.slice(site.url.length)));
  expect(
    requests.filter((request) => request.method() !== "GET" || !isOwnFile(request.url())),
  ).toEqual([]);
  expect(site.requests.slice(served).filter((line) => !line.endsWith("/icon.svg"))).toEqual([]);
});

test("the policy stops the worker and the page from reaching another server", async ({
  lab,
  page,
  site,
  context,
}) => {
  const other = await listen((_, response) => response.end("reached"));
  const attempt = (url) =>
    fetch(url).then(
      (response) => response.status,
      () => "stopped",
    );
  await lab.open("sample=apps");
  const [worker] = page.workers();
  expect(await worker.evaluate(attempt, `${other.url}/from-worker`)).toBe("stopped");
  expect(await page.evaluate(attempt, `${other.url}/from-page`)).toBe("stopped");
  expect(other.requests).toEqual([]);

  // Both would have got through, but for the policy.
  expect(await worker.evaluate(attempt, site.url)).toBe(200);
  const unbound = await context.newPage();
  await unbound.goto(`${site.url}icon.svg`);
  expect(await unbound.evaluate(attempt, other.url)).toBe(200);
  other.close();
});

test("names and addresses stay out of the address bar, and enter a link only through Share", async ({
  lab,
  page,
}) => {
  const [call, video] = sample("call-1", "video-1").map(unzipped);
  await lab.open("page=data");
  await lab.pick({ "secret-call.pcap": call, "secret-video.pcap": video });
  await lab.type("Name of secret-call", "secret-name");
  await lab.click("Features");
  await lab.type("Filter", "ip.addr == 192.168.1.20");
  await lab.click("Model");
  await lab.slide("Depth", 2);
  await expect(page).toHaveURL(/#max_depth=2&v=1$/);
  expect(
    await page.evaluate(async () => [
      localStorage.length,
      (await indexedDB.databases()).length,
      document.cookie,
    ]),
  ).toEqual([0, 0, ""]);

  await lab.click("Share");
  const link = page.getByRole("textbox", { name: "Link" });
  await expect(link).toHaveValue(/#max_depth=2&v=1$/);
  await expect(page.getByRole("dialog")).toContainText("filter = ip.addr == 192.168.1.20");
  await page.getByLabel("Put them in the link").check();
  const shared = await link.inputValue();
  expect(shared).toContain("secret-name");

  await lab.open(shared.split("#")[1]);
  await expect(page).toHaveURL(/#max_depth=2&v=1$/);
  await page.reload();
  await lab.idle();
  await lab.pick({ "secret-call.pcap": call, "secret-video.pcap": video });
  await expect(page.locator(".confusion tbody th")).toHaveText(["secret-name", "secret-video"]);
});
