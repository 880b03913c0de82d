// Resolves the server executable: namelens.path, then the extension's virtual environment, then PATH.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Environment } from "./environment";
import { getPlatformName, getUvArchiveName } from "./platform";
import { findOnPath, ProcessError } from "./process";
import { getSetting } from "./settings";
import { getErrorMessage } from "./format";

const MISSING_WHEEL_PATTERN = /no wheels with a matching platform tag|wheel for the current platform/;
const NETWORK_ERROR_PATTERN = /could not download|failed to (download|fetch)|error sending request/i;

export class NotInstalledError extends Error {}

export async function resolveServerPath(environment: Environment): Promise<string> {
  const configuredPath = getSetting<string>("path").replace(/^~(?=[\\/])/, homedir());
  if (configuredPath) {
    const baseDirectory = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
    const serverPath = findOnPath(configuredPath) ?? path.resolve(baseDirectory, configuredPath);
    if (!existsSync(serverPath)) throw new Error(`namelens.path is ${configuredPath}, which does not exist.`);
    return serverPath;
  }
  const state = await environment.getState();
  if (state === "outdated") await installServer(environment, "Updating the Namelens server");
  if (state !== "absent") return environment.serverPath;
  const serverPath = findOnPath("namelens");
  if (serverPath) return serverPath;
  if (!getUvArchiveName()) {
    throw new Error(
      `ONNX Runtime has no build for ${getPlatformName()}, so the server cannot be installed here. ` +
        "It runs on Linux (x64, Arm), Windows (x64) and Apple silicon, or in a remote window on them.",
    );
  }
  throw new NotInstalledError("The server is not installed.");
}

export async function confirmInstall(): Promise<boolean> {
  const choice = await vscode.window.showInformationMessage(
    "Namelens needs its server: a download of about 120 MB (more if the required Python version is missing) " +
      "that takes about 350 MB in the extension's storage directory. After that it runs offline.",
    "Install",
    "Not Now",
  );
  return choice === "Install";
}

export async function installServer(environment: Environment, title: string): Promise<void> {
  try {
    await environment.install(title);
  } catch (cause) {
    if (cause instanceof vscode.CancellationError) throw new Error("The install was canceled.", { cause });
    throw new Error(`The install failed: ${getErrorMessage(cause)}. ${getRemedy(cause)}`, { cause });
  }
}

/** Returns the advice for an install `error`, by cause: an unsupported platform, the network, or anything else. */
function getRemedy(error: unknown): string {
  const errorText = error instanceof ProcessError ? error.errorOutput : getErrorMessage(error);
  const manualInstall = "or install namelens yourself and set namelens.path.";
  if (MISSING_WHEEL_PATTERN.test(errorText)) {
    return `A dependency has no wheel for this operating system version. Upgrade the system, ${manualInstall}`;
  }
  if (NETWORK_ERROR_PATTERN.test(errorText)) return `Check your connection and proxy and try again, ${manualInstall}`;
  return `See the log for details and try again, ${manualInstall}`;
}
