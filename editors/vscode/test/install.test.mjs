// First-run installation in VS Code. WHEELHOUSE is a directory with the wheels of the server's dependencies.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before } from "node:test";
import { startHttpServer, waitUntil, findExecutable, Workbench } from "./workbench.mjs";

const workbench = new Workbench();
const untrustedExecutable = path.join(workbench.workspaceDirectory, "untrusted.sh");
const installedWheelHashPath = path.join(workbench.home, "data/User/globalStorage/namelens.namelens/installed-wheel");
let mirror;
let isMirrorUp = false;
const downloadGate = Promise.withResolvers();

before(async () => {
  assert.ok(process.env.WHEELHOUSE, "set WHEELHOUSE; see docs/development.md");
  mkdirSync(`${workbench.home}/uv`);
  symlinkSync(findExecutable("uv"), `${workbench.home}/uv/uv`);
  // uv must find the Python that the wheels were downloaded for.
  mkdirSync(`${workbench.home}/bin`);
  symlinkSync(realpathSync(findExecutable("python3")), `${workbench.home}/bin/python3`);
  const archive = execFileSync("tar", ["-ch", "uv"], { cwd: workbench.home, maxBuffer: 2 ** 30 });
  const checksum = createHash("sha256").update(archive).digest("hex");
  mirror = await startHttpServer(async (request, response) => {
    if (!isMirrorUp) return response.writeHead(503).end();
    await downloadGate.promise;
    response.end(request.url.endsWith(".sha256") ? `${checksum}  uv.tar.gz` : archive);
  });
  const uvSettings = path.join(workbench.home, "uv.toml");
  const wheels = JSON.stringify(path.resolve(process.env.WHEELHOUSE));
  writeFileSync(uvSettings, `offline = true\nno-index = true\nfind-links = [${wheels}]\n`);
  writeFileSync(untrustedExecutable, `#!/bin/sh\ntouch "$0.ran"\n`, { mode: 0o755 });
  const workspaceSettings = { "namelens.path": untrustedExecutable, "namelens.model": "untrusted" };
  writeFileSync(path.join(workbench.workspaceDirectory, ".vscode/settings.json"), JSON.stringify(workspaceSettings));
  workbench.configure({ "namelens.uvReleases": `http://127.0.0.1:${mirror.port}` });
  const cache = process.env.UV_CACHE_DIR ?? path.join(workbench.home, "uv-cache");
  const env = { UV_CONFIG_FILE: uvSettings, UV_CACHE_DIR: cache };
  await workbench.start({ env, isTrusted: false });
});

after(async () => {
  mirror?.server.close();
  await workbench.stop();
});

async function acceptInstallPrompt() {
  await workbench.getNotification(/download of about \d+ MB/).getByRole("button", { name: "Install" }).click();
}

workbench.addStep("a failed download reports the cause and the remedy", async () => {
  await workbench.openFile("Library.java");
  await acceptInstallPrompt();
  await workbench.getNotification(/could not download .*HTTP 503.*set namelens\.path/).waitFor();
  await workbench.getStatusItem("failed").waitFor();
});

workbench.addStep("retrying installs the server, and lenses appear", async () => {
  isMirrorUp = true;
  await workbench.getNotification("could not download").getByRole("button", { name: "Try Again" }).click();
  await acceptInstallPrompt();
  await workbench.getNotification("Installing the Namelens server").waitFor();
  downloadGate.resolve();
  await workbench.getStatusItem("ready").waitFor();
  await workbench.getCodeLens("Explain").first().waitFor();
});

workbench.addStep("the untrusted workspace sets neither the executable nor the model", async () => {
  assert.ok(await workbench.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).isVisible());
  assert.ok(!existsSync(`${untrustedExecutable}.ran`));
  assert.ok(await workbench.getStatusItem("ready").isVisible());
});

workbench.addStep("a server from another version of the extension is updated", async () => {
  const expectedHash = readFileSync(installedWheelHashPath, "utf8");
  writeFileSync(installedWheelHashPath, "an older wheel");
  await workbench.runCommand("Namelens: Restart Server");
  await waitUntil("the update", () => readFileSync(installedWheelHashPath, "utf8") === expectedHash);
  await workbench.getStatusItem("ready").waitFor();
});

workbench.addStep("an update replaces an environment that has an older Python", async () => {
  const configPath = path.join(path.dirname(installedWheelHashPath), "environment/pyvenv.cfg");
  const [expectedHash, expectedConfig] = [installedWheelHashPath, configPath].map((filePath) => readFileSync(filePath, "utf8"));
  writeFileSync(configPath, expectedConfig.replace(/^version_info = .*/m, "version_info = 3.11.7"));
  writeFileSync(installedWheelHashPath, "an older wheel");
  await workbench.runCommand("Namelens: Restart Server");
  await waitUntil("the update", () => readFileSync(installedWheelHashPath, "utf8") === expectedHash);
  assert.equal(readFileSync(configPath, "utf8"), expectedConfig);
  await workbench.getStatusItem("ready").waitFor();
});
