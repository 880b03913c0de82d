// Real VS Code (code-server) with the packaged extension, driven through Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, errors } from "playwright-core";

export const EXTENSION_DIRECTORY = path.resolve(import.meta.dirname, "..");
export const REPOSITORY_ROOT = path.resolve(EXTENSION_DIRECTORY, "../..");
/** The timeout of every wait. Only a failing test takes this long. */
const TIMEOUT_MS = Number(process.env.TIMEOUT_MS ?? 120_000);

export function findExecutable(name) {
  const directories = process.env.PATH.split(path.delimiter);
  const executablePath = directories.map((directory) => path.join(directory, name)).find(existsSync);
  if (!executablePath) throw new Error(`${name} is not on PATH; see docs/development.md`);
  return executablePath;
}

/** Makes every namelens process use the stub model. */
export function useStubModel() {
  process.env.PYTHONPATH = [path.join(REPOSITORY_ROOT, "tests/stub"), process.env.PYTHONPATH].filter(Boolean).join(path.delimiter);
}

export async function startHttpServer(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, port: server.address().port };
}

export async function waitUntil(description, condition) {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await sleep(100)) {
    if (await condition()) return;
  }
  throw new Error(`timed out waiting for ${description}`);
}

/** The timeout of one attempt to use a popup. A slow attempt is repeated, and does not fail the test. */
export const ATTEMPT_OPTIONS = { timeout: TIMEOUT_MS / 12 };

/** Repeats `attempt` until no Playwright call in it times out. */
function retryOnTimeout(description, attempt) {
  const handleError = (error) => (error instanceof errors.TimeoutError ? false : Promise.reject(error));
  return waitUntil(description, () => attempt().then(() => true, handleError));
}

const BASE_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "editor.occurrencesHighlight": "off",
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 13,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "security.workspace.trust.startupPrompt": "never",
  "window.menuStyle": "custom",
};

export class Workbench {
  home = mkdtempSync(path.join(tmpdir(), "namelens-"));
  workspaceDirectory = path.join(this.home, "shelf");
  settings = { ...BASE_SETTINGS };

  constructor(files = {}) {
    mkdirSync(path.join(this.workspaceDirectory, ".vscode"), { recursive: true });
    copyFileSync(path.join(REPOSITORY_ROOT, "examples/Library.java"), path.join(this.workspaceDirectory, "Library.java"));
    for (const [name, text] of Object.entries(files)) writeFileSync(path.join(this.workspaceDirectory, name), text);
  }

  /** Registers a test that depends on the previous steps. A failure also fails the later steps. */
  addStep(title, body) {
    test(title, async () => {
      if (this.hasFailed) throw new Error("an earlier step failed");
      await body().catch(async (error) => {
        this.hasFailed = true;
        await this.saveFailureScreenshot();
        throw error;
      });
    });
  }

  configure(settings) {
    Object.assign(this.settings, settings);
    // A remote window takes some settings from the user's file, and others from the machine's.
    for (const directory of ["User", "Machine"].map((name) => path.join(this.home, "data", name))) {
      mkdirSync(directory, { recursive: true });
      writeFileSync(path.join(directory, "settings.json"), JSON.stringify(this.settings));
    }
  }

  /** The server's directory is removed from PATH, so only a setting or an install can supply it. */
  async start({ env = {}, isTrusted = true, extensions = [] } = {}) {
    const codeServer = findExecutable("code-server");
    const directories = process.env.PATH.split(path.delimiter);
    const directoriesWithoutServer = directories.filter((directory) => !existsSync(path.join(directory, "namelens")));
    const options = {
      env: {
        ...process.env,
        PATH: [path.join(this.home, "bin"), path.dirname(codeServer), ...directoriesWithoutServer].join(path.delimiter),
        XDG_CONFIG_HOME: this.home,
        XDG_DATA_HOME: this.home,
        EXTENSIONS_GALLERY: "{}",
        NAMELENS_CACHE: path.join(this.home, "cache"),
        ...env,
      },
      stdio: "ignore",
    };
    const directoryFlags = ["--user-data-dir", `${this.home}/data`, "--extensions-dir", `${this.home}/extensions`];
    const packages = [`${EXTENSION_DIRECTORY}/namelens.vsix`, ...extensions];
    execFileSync(codeServer, [...directoryFlags, ...packages.flatMap((packagePath) => ["--install-extension", packagePath])], options);
    const { server, port } = await startHttpServer();
    server.close();
    const flags = ["--auth", "none", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    if (isTrusted) flags.push("--disable-workspace-trust");
    const address = `127.0.0.1:${port}`;
    this.process = spawn(codeServer, [...directoryFlags, ...flags, "--bind-addr", address], { ...options, detached: true });
    await waitUntil("code-server", () => fetch(`http://${address}/healthz`).then((response) => response.ok, () => false));
    this.browser = await chromium.launch({
      executablePath: findExecutable("chromium"),
      args: ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1360, height: 860 } });
    this.page.setDefaultTimeout(TIMEOUT_MS);
    await this.page.goto(`http://${address}/?folder=${encodeURIComponent(this.workspaceDirectory)}`);
  }

  async stop() {
    await this.browser?.close();
    if (this.process) {
      process.kill(-this.process.pid, "SIGKILL");
      await once(this.process, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async openFile(name) {
    await this.page.getByRole("treeitem", { name }).click();
    await this.page.locator(`.monaco-editor[data-uri$="${name}"] .view-line`).first().waitFor();
  }

  async runCommand(title) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-widget input").fill(`>${title}`);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
  }

  getToken(text) {
    return this.page.locator(".view-line span span", { hasText: text }).first();
  }

  getCodeLens(text) {
    return this.page.locator(".codelens-decoration a", { hasText: text });
  }

  getStatusItem(text) {
    return this.page.locator(".statusbar-item", { hasText: `Namelens: ${text}` });
  }

  getNotification(text) {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  /** Returns the refactor preview's rows for text edits. */
  getPreviewRows() {
    return this.page.locator(".bulk-edit-panel .monaco-list-row", { has: this.page.locator(".textedit") });
  }

  async applyQuickFix(word, title) {
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    // VS Code closes the list, or cancels its request, when code lenses or diagnostics arrive.
    await retryOnTimeout(`the quick fix "${title}"`, async () => {
      await this.page.keyboard.press("Escape");
      await this.getToken(word).click();
      await this.page.keyboard.press("Control+.");
      await row.waitFor(ATTEMPT_OPTIONS);
      await this.page.mouse.move(0, 0); // the list ignores the mouse until it has moved
      await row.hover({ ...ATTEMPT_OPTIONS, force: true });
      await row.click({ ...ATTEMPT_OPTIONS, force: true });
    });
  }

  /** Hovers over `word` until `action` succeeds on the hover's locator. `action` must use ATTEMPT_OPTIONS. */
  useHover(word, action) {
    // A code lens refresh can move the line, which closes the hover; an open hover omits later diagnostics.
    return retryOnTimeout(`the hover of "${word}"`, async () => {
      await this.page.mouse.move(0, 0);
      await this.page.keyboard.press("Escape");
      await this.getToken(word).hover();
      await action(this.page.locator(".monaco-hover"));
    });
  }

  async saveAll() {
    await this.runCommand("File: Save All");
    await waitUntil("the files to be saved", async () => (await this.page.locator(".tab.dirty").count()) === 0);
  }

  readSavedFile(name) {
    return readFileSync(path.join(this.workspaceDirectory, name), "utf8");
  }

  get panel() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Writes a screenshot to the path in FAILURE_SCREENSHOT, if that variable is set. */
  async saveFailureScreenshot() {
    if (process.env.FAILURE_SCREENSHOT) await this.page?.screenshot({ path: process.env.FAILURE_SCREENSHOT });
  }
}
