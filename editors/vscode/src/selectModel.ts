import * as vscode from "vscode";
import { setUpModelServer } from "./modelServer";
import type { ServerCommandExecutor } from "./protocol";
import { updateSetting, getSetting } from "./settings";

const BROWSE_LABEL = "$(folder) Model directory…";
const SERVER_LABEL = "$(server) Model server…";

export async function selectModel(bundledModels: string[], executeServerCommand: ServerCommandExecutor): Promise<void> {
  const currentModel = getSetting<string>("model");
  const items = [...new Set([...bundledModels, currentModel]), SERVER_LABEL, BROWSE_LABEL].map((label) => ({
    label,
    description: label === currentModel ? "in use" : undefined,
  }));
  let model = (await vscode.window.showQuickPick(items, { title: "Namelens: Select Model" }))?.label;
  if (model === SERVER_LABEL) {
    model = await setUpModelServer(executeServerCommand);
  } else if (model === BROWSE_LABEL) {
    const options = { canSelectFolders: true, canSelectFiles: false, openLabel: "Use Model" };
    model = (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
  }
  if (model) await updateSetting("model", model);
}
