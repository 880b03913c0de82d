// Unit tests of the installer, with a stub VS Code API and a stub uv served from a loopback mirror.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, beforeEach, test } from "node:test";
import { loadSource } from "./loadSource.mjs";
import { startHttpServer } from "./workbench.mjs";

const rootDirectory = mkdtempSync(path.join(tmpdir(), "namelens-installer-"));
const baseVariables = { PATH: process.env.PATH };
let environment, mirror, mirrorUrl, settings, storageDirectory;

const { Environment, installServer } = loadSource(["environment", "serverPath"], {
  CancellationError: class extends Error {},
  ProgressLocation: {},
  window: { withProgress: (_options, task) => task({ report() {} }, { onCancellationRequested() {} }) },
  workspace: { getConfiguration: (section) => ({ get: (name) => settings[`${section}.${name}`] }) },
});

const install = () => installServer(environment, "Installing");
const getStoragePath = (name) => path.join(storageDirectory, name);
const readUvCalls = () => readFileSync(process.env.STUB_CALL_LOG, "utf8").trim().split("\n").map((line) => JSON.parse(line));
const countVenvCalls = () => readUvCalls().filter(({ args }) => args[0] === "venv").length;

before(async () => {
  for (const name of ["uv", "dist"]) mkdirSync(path.join(rootDirectory, name));
  writeFileSync(path.join(rootDirectory, "dist/namelens.whl"), "wheel");
  const launcher = `#!/bin/sh\nexec "${process.execPath}" "${import.meta.dirname}/stubUv.mjs" "$@"\n`;
  writeFileSync(path.join(rootDirectory, "uv/uv"), launcher, { mode: 0o755 });
  const archive = execFileSync("tar", ["-c", "uv"], { cwd: rootDirectory });
  const checksum = createHash("sha256").update(archive).digest("hex");
  mirror = await startHttpServer((request, response) => {
    if (request.url.startsWith("/unavailable")) return response.writeHead(503).end();
    response.end(request.url.endsWith(".sha256") ? checksum : archive);
  });
  mirrorUrl = `http://127.0.0.1:${mirror.port}`;
});

beforeEach(() => {
  storageDirectory = mkdtempSync(path.join(rootDirectory, "storage-"));
  settings = { "namelens.uvReleases": mirrorUrl };
  process.env = { ...baseVariables, STUB_CALL_LOG: getStoragePath("calls") };
  const context = {
    globalStorageUri: { fsPath: storageDirectory },
    asAbsolutePath: (name) => path.join(rootDirectory, name),
  };
  environment = new Environment(context, { info() {} });
});

after(() => {
  mirror.server.close();
  rmSync(rootDirectory, { recursive: true });
});

test("http.proxy and http.noProxy reach uv and override inherited variables", async () => {
  process.env.https_proxy = `${mirrorUrl}/inherited`;
  Object.assign(settings, { "http.proxy": mirrorUrl, "http.noProxy": ["localhost", "*.example.test"] });
  await install();
  const expected = { HTTP_PROXY: mirrorUrl, HTTPS_PROXY: mirrorUrl, https_proxy: mirrorUrl, NO_PROXY: "localhost,.example.test" };
  assert.deepEqual(readUvCalls().map(({ env }) => env), [expected, expected]);
});

for (const proxySettings of [{ "http.proxy": "" }, { "http.proxy": "http://127.0.0.1", "http.proxySupport": "off" }]) {
  test(`uv inherits the proxy variables with ${JSON.stringify(proxySettings)}`, async () => {
    process.env.HTTPS_PROXY = mirrorUrl;
    Object.assign(settings, proxySettings, { "http.noProxy": [] });
    await install();
    assert.deepEqual(readUvCalls().at(-1).env, { HTTPS_PROXY: mirrorUrl });
  });
}

for (const removedPaths of [["pyvenv.cfg"], ["bin/python"], ["pyvenv.cfg", "bin"]]) {
  test(`an environment without ${removedPaths.join(" and ")} is recreated`, async () => {
    await install();
    for (const name of removedPaths) rmSync(getStoragePath(`environment/${name}`), { recursive: true });
    assert.equal(await environment.getState(), "outdated");
    await install();
    assert.equal(await environment.getState(), "current");
  });
}

test("an interrupted rebuild is not treated as a complete install", async () => {
  await install();
  rmSync(environment.serverPath);
  process.env.STUB_INSTALL_ERROR = "error: interrupted";
  await assert.rejects(install, /interrupted/);
  assert.equal(await environment.getState(), "outdated");
  delete process.env.STUB_INSTALL_ERROR;
  await install();
  assert.equal(countVenvCalls(), 3);
});

test("an update reuses a complete environment", async () => {
  await install();
  writeFileSync(getStoragePath("installed-wheel"), "an older hash");
  await install();
  assert.equal(countVenvCalls(), 1);
  assert.equal(await environment.getState(), "current");
});

test("a uv directory without the executable is replaced", async () => {
  await install();
  const uvDirectory = getStoragePath(readdirSync(storageDirectory).find((name) => name.startsWith("uv-")));
  writeFileSync(path.join(uvDirectory, "uvx"), "");
  rmSync(path.join(uvDirectory, "uv"));
  await install();
  assert.ok(existsSync(path.join(uvDirectory, "uv")));
});

for (const [cause, uvError, expectedRemedy] of [
  ["a missing wheel", `error: ${"x".repeat(300)} has no wheels with a matching platform tag`, /no wheel for this operating/],
  ["a network error", "error: Failed to fetch the index", /Check your connection/],
  ["a full disk", "error: No space left on device", /No space left on device\. See the log/],
]) {
  test(`the error message for ${cause} gives the matching remedy`, async () => {
    process.env.STUB_INSTALL_ERROR = uvError;
    await assert.rejects(install, expectedRemedy);
  });
}

test("a failed uv download reports the HTTP status", async () => {
  settings["namelens.uvReleases"] = `${mirrorUrl}/unavailable`;
  await assert.rejects(install, /could not download .*HTTP 503.*Check your connection.*set namelens\.path/);
});
