import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const declareGlobals = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  {
    files: ["src/**"],
    extends: typescript.configs.recommendedTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: declareGlobals("process", "fetch", "console") } },
  { files: ["media/*.js"], languageOptions: { globals: declareGlobals("document", "acquireVsCodeApi") } },
);
