// jdtls as an extension, a substitute for the Java extension that users install from the marketplace.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { EXTENSION_DIRECTORY, findExecutable } from "./workbench.mjs";

const MANIFEST = {
  name: "java-server",
  publisher: "namelens-tests",
  version: "0.0.1",
  engines: { vscode: "^1.91.0" },
  main: "main.js",
  activationEvents: [],
  contributes: { commands: [{ command: "javaServer.start", title: "Start jdtls" }] },
};

/** Returns the VSIX path. The command "Start jdtls" starts the server; a status bar message reports readiness. */
export function packageJavaServer(home) {
  const extensionDirectory = path.join(home, "java-server");
  mkdirSync(extensionDirectory);
  // With this hosts file jdtls cannot resolve external host names.
  writeFileSync(path.join(home, "hosts"), "127.0.0.1 localhost\n");
  const prefix = path.resolve(findExecutable("jdtls"), "../..");
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    CONDA_PREFIX: prefix,
    JAVA_HOME: path.join(prefix, "lib/jvm"),
    JAVA_TOOL_OPTIONS: `-Djdk.net.hosts.file=${home}/hosts -XX:TieredStopAtLevel=1`,
  };
  const server = { command: findExecutable("jdtls"), args: ["-data", path.join(home, "jdtls")], options: { env } };
  const contents = `
    const vscode = require("vscode");
    const { LanguageClient } = require("vscode-languageclient/node");
    exports.activate = () => vscode.commands.registerCommand("javaServer.start", () => {
      const client = new LanguageClient("jdtls", ${JSON.stringify(server)}, { documentSelector: ["java"] });
      client.onNotification("language/status", ({ type }) => {
        if (type === "ServiceReady") vscode.window.setStatusBarMessage("jdtls is ready");
      });
      return client.start();
    });`;
  const outfile = path.join(extensionDirectory, "main.js");
  buildSync({ stdin: { contents, resolveDir: EXTENSION_DIRECTORY }, bundle: true, platform: "node", external: ["vscode"], outfile });
  writeFileSync(path.join(extensionDirectory, "package.json"), JSON.stringify(MANIFEST));
  const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license", "--out", "java-server.vsix"];
  execFileSync(path.join(EXTENSION_DIRECTORY, "node_modules/.bin/vsce"), ["package", ...flags], { cwd: extensionDirectory, stdio: "ignore" });
  return path.join(extensionDirectory, "java-server.vsix");
}
