import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

/** A browser on the PATH. Without one, Playwright uses its own. */
function installedBrowser() {
  const found = execSync("command -v chromium || command -v google-chrome || true");
  return found.toString().trim() || undefined;
}

export default defineConfig({
  testDir: "tests/browser",
  timeout: 90_000,
  expect: { timeout: 10_000 },
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 720 },
    actionTimeout: 20_000,
    launchOptions: {
      executablePath: process.env.CHROMIUM || installedBrowser(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
