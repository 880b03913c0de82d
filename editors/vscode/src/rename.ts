// Renames a method with the editor's rename provider if there is one, otherwise with the namelens server.
import * as vscode from "vscode";
import { RENAME, RENAME_OPTIONS, type RenameOptions, type ServerCommandExecutor } from "./protocol";
import { getErrorMessage, formatPercent } from "./format";

export async function renameMethod(
  executeServerCommand: ServerCommandExecutor,
  argument: { newName?: string },
): Promise<void> {
  const options = await executeServerCommand<RenameOptions>(RENAME_OPTIONS, argument);
  const selected = argument.newName ? options.names[0] : await selectName(options);
  if (!selected) return;
  // A Java language server does not report a name conflict, after which calls resolve to another method.
  if (selected.clash) throw new Error(`not renamed to ${selected.name}: ${selected.clash}`);
  const { uri, name, position } = options;
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  const namePosition = new vscode.Position(position.line, position.character);
  const edit = await requestProviderEdit(document, namePosition, selected.name);
  if (document.version !== options.version) throw new Error(`${name} was modified during the request; try again`);
  if (!edit) {
    await executeServerCommand(RENAME, { uri, position, name, newName: selected.name });
  } else if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true }))) {
    throw new Error("the editor rejected the rename edit; try again");
  }
}

async function selectName({ name, names }: RenameOptions): Promise<RenameOptions["names"][0] | undefined> {
  const items = names.map((suggestion) => ({
    label: suggestion.name,
    description: formatPercent(suggestion.probability),
    detail: suggestion.clash ? `$(warning) ${suggestion.clash}` : undefined,
    suggestion,
  }));
  return (await vscode.window.showQuickPick(items, { title: `Rename ${name} to` }))?.suggestion;
}

/** Returns the edit that renames the method to `name`, or undefined if no rename provider handles `document`. */
async function requestProviderEdit(
  document: vscode.TextDocument,
  namePosition: vscode.Position,
  name: string,
): Promise<vscode.WorkspaceEdit | undefined> {
  const command = "vscode.executeDocumentRenameProvider";
  try {
    const edit = await vscode.commands.executeCommand<vscode.WorkspaceEdit | undefined>(command, document.uri, namePosition, name);
    return edit?.size ? edit : undefined;
  } catch (error) {
    if (getErrorMessage(error) === "No result.") return undefined;
    throw error;
  }
}
