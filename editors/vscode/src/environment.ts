// The extension's Python virtual environment, installed from the bundled wheel.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { getExecutableName, runProcess, type SpawnOptions } from "./process";
import { getProxyVariables } from "./settings";
import { getUv } from "./uv";

const PYTHON_VERSION = "3.14";

export class Environment {
  private readonly storageDirectory: string;
  private readonly venvDirectory: string;
  private readonly venvConfigPath: string;
  /** Written last. The file is missing during the first install, and empty during a rebuild. */
  private readonly installedWheelHashPath: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storageDirectory = context.globalStorageUri.fsPath;
    this.venvDirectory = path.join(this.storageDirectory, "environment");
    this.venvConfigPath = path.join(this.venvDirectory, "pyvenv.cfg");
    this.installedWheelHashPath = path.join(this.storageDirectory, "installed-wheel");
  }

  get serverPath(): string {
    return this.getExecutablePath("namelens");
  }

  async getState(): Promise<"absent" | "outdated" | "current"> {
    const installedHash = this.readInstalledWheelHash();
    if (installedHash === undefined) return "absent";
    return installedHash === (await this.computeWheelHash()) && this.isInstallComplete ? "current" : "outdated";
  }

  async install(title: string): Promise<void> {
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    await vscode.window.withProgress(options, async (progress, token) => {
      const abortController = new AbortController();
      token.onCancellationRequested(() => abortController.abort());
      await this.runInstaller({
        cwd: this.storageDirectory, // so that uv does not read the workspace's uv.toml
        env: {
          ...process.env,
          ...getProxyVariables(),
          UV_PYTHON_INSTALL_DIR: path.join(this.storageDirectory, "python"),
        },
        signal: abortController.signal,
        onLine: (message) => {
          this.log.info(message);
          progress.report({ message });
        },
      }).catch((error: unknown) => {
        throw abortController.signal.aborted ? new vscode.CancellationError() : error;
      });
    });
  }

  private async runInstaller(options: SpawnOptions): Promise<void> {
    await mkdir(this.storageDirectory, { recursive: true });
    const uv = await getUv(this.storageDirectory, options);
    if (!this.isInstallComplete || !(await this.hasRequiredPython())) await this.recreateVenv(uv, options);
    const targetArguments = ["--python", this.getExecutablePath("python"), "--reinstall-package", "namelens"];
    options.onLine("Installing the server");
    await runProcess(uv, ["pip", "install", ...targetArguments, await this.findWheel()], options);
    await writeFile(this.installedWheelHashPath, await this.computeWheelHash());
  }

  private async recreateVenv(uv: string, options: SpawnOptions): Promise<void> {
    if (existsSync(this.installedWheelHashPath)) await writeFile(this.installedWheelHashPath, "");
    // `uv venv --clear` rejects a partially removed directory that has no pyvenv.cfg.
    await rm(this.venvDirectory, { recursive: true, force: true, maxRetries: 3 });
    await runProcess(uv, ["venv", "--no-project", "--python", PYTHON_VERSION, this.venvDirectory], options);
  }

  /** Also false if the target of the `python` symlink has been removed. */
  private get isInstallComplete(): boolean {
    const requiredPaths = [this.venvConfigPath, this.getExecutablePath("python"), this.serverPath];
    return Boolean(this.readInstalledWheelHash()) && requiredPaths.every((filePath) => existsSync(filePath));
  }

  private async hasRequiredPython(): Promise<boolean> {
    const venvConfig = await readFile(this.venvConfigPath, "utf8");
    return /^version_info = (\d+\.\d+)/m.exec(venvConfig)?.[1] === PYTHON_VERSION;
  }

  private readInstalledWheelHash(): string | undefined {
    return existsSync(this.installedWheelHashPath) ? readFileSync(this.installedWheelHashPath, "utf8") : undefined;
  }

  private getExecutablePath(name: string): string {
    return path.join(this.venvDirectory, process.platform === "win32" ? "Scripts" : "bin", getExecutableName(name));
  }

  private async findWheel(): Promise<string> {
    const distDirectory = this.context.asAbsolutePath("dist");
    const wheelName = (await readdir(distDirectory)).find((name) => name.endsWith(".whl"));
    if (!wheelName) throw new Error(`${distDirectory} contains no server wheel`);
    return path.join(distDirectory, wheelName);
  }

  private async computeWheelHash(): Promise<string> {
    return createHash("sha256").update(await readFile(await this.findWheel())).digest("hex");
  }
}
