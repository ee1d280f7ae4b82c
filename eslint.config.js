import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target", "test-results"] },
  js.configs.recommended,
  {
    files: ["public/**"],
    languageOptions: {
      sourceType: "script",
      globals: { ...globals.browser, wasm_bindgen: "readonly" },
    },
  },
  {
    // These run in Node, and pass functions to the browser.
    files: ["tests/**", "benches/**", "scripts/**", "*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
