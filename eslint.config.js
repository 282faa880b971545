import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  { files: ["client/web/page/**"], languageOptions: { globals: { ...globals.browser, d3: "readonly" } } },
];
