// Loads the extension's TypeScript modules for unit tests, without VS Code.
import { createRequire } from "node:module";
import { compileFunction } from "node:vm";
import { buildSync } from "esbuild";
import { EXTENSION_DIRECTORY } from "./workbench.mjs";

/** Returns the exports of the modules in src/ named by `moduleNames`. `vscodeStub` replaces the `vscode` module. */
export function loadSource(moduleNames, vscodeStub) {
  const contents = moduleNames.map((name) => `export * from "./src/${name}";`).join("\n");
  const stdin = { contents, resolveDir: EXTENSION_DIRECTORY };
  const { outputFiles } = buildSync({ stdin, bundle: true, platform: "node", external: ["vscode"], write: false });
  const module = {};
  const requireModule = (name) => (name === "vscode" ? vscodeStub : createRequire(import.meta.url)(name));
  compileFunction(outputFiles[0].text, ["module", "require"])(module, requireModule);
  return module.exports;
}
