// Previews suggested doc comments, and inserts those that the user accepts.
import * as vscode from "vscode";
import { toRange } from "./decorations";
import { formatPercent } from "./format";
import {
  DOCUMENT_FILE,
  type FileComments,
  INSERT_COMMENT,
  type ServerCommandExecutor,
  SUGGEST_COMMENT,
  type SuggestedComment,
} from "./protocol";

/** Shows the complete comment for the function that `argument` identifies, and inserts it on confirmation. */
export async function previewComment(executeServerCommand: ServerCommandExecutor, argument: unknown): Promise<void> {
  const { uri, version, name, text, probability } = await executeServerCommand<SuggestedComment>(SUGGEST_COMMENT, argument);
  if (!(await confirmComment(name, text, probability))) return;
  await openDocumentVersion(uri, version);
  await executeServerCommand(INSERT_COMMENT, argument);
}

/** Shows the comment `text` for the function `name`, and returns whether to insert it. */
export async function confirmComment(name: string, text: string, probability: number | null): Promise<boolean> {
  const confidence = probability === null ? "" : ` (confidence ${formatPercent(probability)})`;
  const message = `Doc comment for ${name}${confidence}`;
  return (await vscode.window.showInformationMessage(message, { modal: true, detail: text }, "Insert")) !== undefined;
}

/** Opens the refactor preview with one checkbox for each comment suggested for the document that `argument` identifies. */
export async function previewFileComments(executeServerCommand: ServerCommandExecutor, argument: unknown): Promise<void> {
  const { uri, version, comments } = await executeServerCommand<FileComments>(DOCUMENT_FILE, argument);
  if (!comments.length) {
    void vscode.window.showInformationMessage(
      "Namelens: no comment to suggest for this file. Insert Doc Comment shows the best candidate for any undocumented method.",
    );
    return;
  }
  const document = await openDocumentVersion(uri, version);
  const workspaceEdit = new vscode.WorkspaceEdit();
  for (const { name, probability, edit } of comments) {
    const metadata = { needsConfirmation: true, label: name, description: `confidence ${formatPercent(probability)}` };
    workspaceEdit.replace(document.uri, toRange(edit.range), edit.newText, metadata);
  }
  // VS Code binds the edit to the current version, and rejects it if the document changes during the preview.
  await vscode.workspace.applyEdit(workspaceEdit);
}

/** Returns the document `uri`. Throws if its version is no longer `version`. */
export async function openDocumentVersion(uri: string, version: number): Promise<vscode.TextDocument> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  if (document.version !== version) throw new Error("the file was modified during the request; try again");
  return document;
}
