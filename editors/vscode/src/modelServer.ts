// The user interface of a model server: its setup, the hover link, and the actions on its answer.
import * as vscode from "vscode";
import { confirmComment, openDocumentVersion } from "./comments";
import { toRange } from "./decorations";
import { escapeIcons, formatPercent } from "./format";
import {
  ADD_MODEL_SERVER,
  ASK,
  EXPLAIN,
  LIST_SERVER_MODELS,
  RENAME,
  type ServerAnswer,
  type ServerCommandExecutor,
} from "./protocol";
import type { CommandRunner } from "./server";

const ASK_COMMAND = "namelens.askModelServer";
const TITLE = "Namelens: Select Model";

/** Asks for an address and one of its models, and returns a model directory. Undefined means dismissed. */
export async function setUpModelServer(executeServerCommand: ServerCommandExecutor): Promise<string | undefined> {
  const url = await vscode.window.showInputBox({
    title: TITLE,
    prompt: "Address of an OpenAI-compatible server. Default ports: Ollama 11434, llama.cpp 8080, LM Studio 1234, vLLM 8000.",
    value: "http://localhost:11434/v1",
    ignoreFocusOut: true,
  });
  if (!url) return undefined;
  const variable = await vscode.window.showInputBox({
    title: TITLE,
    prompt: "Name of the environment variable that holds the API key. Leave it empty if the server needs no key.",
    validateInput: (text) => (/^([A-Za-z_]\w*)?$/.test(text) ? undefined : "Enter a variable's name, not the key."),
    ignoreFocusOut: true,
  });
  if (variable === undefined) return undefined;
  const address = { url, apiKeyEnv: variable || undefined };
  const { models } = await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Listing models" }, () =>
    executeServerCommand<{ models: string[] }>(LIST_SERVER_MODELS, address),
  );
  const items = models.map((model) => ({ label: escapeIcons(model), model }));
  const selected = await vscode.window.showQuickPick(items, { title: TITLE, placeHolder: `Models at ${url}`, ignoreFocusOut: true });
  if (!selected) return undefined;
  return (await executeServerCommand<{ directory: string }>(ADD_MODEL_SERVER, { ...address, model: selected.model })).directory;
}

/** Returns a hover section of its own, so that the server's Markdown stays untrusted. */
export function createAskLink(model: string, uri: vscode.Uri, { line, character }: vscode.Position): vscode.MarkdownString {
  const argument = JSON.stringify([{ uri: uri.toString(), position: { line, character } }]);
  const query = encodeURIComponent(argument).replaceAll("(", "%28").replaceAll(")", "%29");
  const label = model.replace(/[^\p{L}\p{N} ]/gu, (symbol) => `&#${symbol.codePointAt(0)};`);
  const link = new vscode.MarkdownString(`[Ask ${label}](command:${ASK_COMMAND}?${query})`);
  link.isTrusted = { enabledCommands: [ASK_COMMAND] };
  return link;
}

/** Shows the model server's answer for `target`, and runs the action that the user selects. */
export async function askModelServer(
  executeServerCommand: ServerCommandExecutor,
  runCommand: CommandRunner,
  target: object,
): Promise<void> {
  const answer = await executeServerCommand<ServerAnswer>(ASK, target);
  const { name, model, prediction, comment } = answer;
  const argument = { ...target, name };
  const items: (vscode.QuickPickItem & { run: () => Promise<unknown> })[] = [];
  if (prediction) {
    items.push({
      label: `$(symbol-method) ${escapeIcons(prediction.name)}`,
      description: formatPercent(prediction.probability),
      detail: "Explain this name",
      run: () => runCommand(EXPLAIN, { ...argument, modelServer: true }),
    });
  }
  // The list can open while the user types, so the rename is never its first item.
  if (prediction?.canRename) {
    items.push({
      label: `$(edit) Rename to ${escapeIcons(prediction.name)}`,
      run: () => runCommand(RENAME, { ...argument, newName: prediction.name }),
    });
  }
  if (comment) {
    items.push({
      label: `$(comment) ${escapeIcons(comment.summary)}`,
      description: formatPercent(comment.probability),
      detail: comment.edit ? "Preview and insert the doc comment" : "Copy the summary",
      run: async () => (comment.edit ? insertComment(answer) : vscode.env.clipboard.writeText(comment.summary)),
    });
  }
  const selected = await vscode.window.showQuickPick(items, { title: `${model} on ${name}`, ignoreFocusOut: true });
  await selected?.run();
}

async function insertComment({ uri, version, name, comment }: ServerAnswer): Promise<void> {
  if (!comment?.edit || !(await confirmComment(name, comment.text ?? "", comment.probability))) return;
  const document = await openDocumentVersion(uri, version);
  const workspaceEdit = new vscode.WorkspaceEdit();
  workspaceEdit.replace(document.uri, toRange(comment.edit.range), comment.edit.newText);
  await vscode.workspace.applyEdit(workspaceEdit);
}
