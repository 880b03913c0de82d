// Executes server commands invoked from a code lens, a menu or the command palette.
import * as vscode from "vscode";
import { ExecuteCommandRequest, LSPErrorCodes, type Position, ResponseError } from "vscode-languageclient/node";
import { previewComment, previewFileComments } from "./comments";
import type { Decorations } from "./decorations";
import { askModelServer } from "./modelServer";
import type { Panel } from "./panel";
import {
  ASK,
  COMPARE,
  type Comparison,
  DOCUMENT_FILE,
  EXPLAIN,
  type Explanation,
  INSERT_COMMENT,
  RENAME,
  RENAME_OPTIONS,
  type RenameOptions,
  type ServerCommandExecutor,
  SUGGEST_COMMENT,
  SUMMARIZE,
  WHY,
} from "./protocol";
import { renameMethod } from "./rename";
import { selectModel } from "./selectModel";
import type { Server } from "./server";
import { getEnabledLanguages } from "./settings";
import { getErrorMessage, escapeLinks } from "./format";

export async function executeServerCommand<T>(
  server: Server,
  command: string,
  argument: unknown,
  token?: vscode.CancellationToken,
): Promise<T> {
  const client = await server.getRunningClient();
  const request = { command, arguments: [argument] };
  return (await client.sendRequest(ExecuteCommandRequest.type, request, token)) as T;
}

export class Commands {
  private explainCancellation: vscode.CancellationTokenSource | undefined;
  private readonly executeOnServer: ServerCommandExecutor = (command, argument) =>
    executeServerCommand(this.server, command, argument);

  constructor(
    private readonly server: Server,
    private readonly decorations: Decorations,
    private readonly panel: Panel,
  ) {}

  async runAtCursor(command: string, options: object = {}): Promise<void> {
    const target = getCursorTarget();
    if (target) await this.execute(command, { ...target, ...options });
  }

  /** Explains why the model prefers its prediction to the current name of the method at the cursor. */
  async contrastCurrentName(): Promise<void> {
    const target = getCursorTarget();
    const method = target && ((await this.execute(RENAME_OPTIONS, target)) as RenameOptions | undefined);
    if (method) await this.execute(EXPLAIN, { ...target, against: method.name });
  }

  async selectModel(): Promise<void> {
    await reportErrors(() => selectModel(this.server.models, this.executeOnServer));
  }

  async documentFile(): Promise<void> {
    const target = getCursorTarget();
    if (target) await this.execute(DOCUMENT_FILE, { uri: target.uri });
  }

  /** Sends the selected text, not a position, because the document may be in any language. */
  async summarizeSelection(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const text = editor?.document.getText(editor.selection) ?? "";
    if (!text.trim()) return void vscode.window.showInformationMessage("Namelens: select some code first.");
    const progress = { location: vscode.ProgressLocation.Window, title: "Summarizing" };
    const response = await vscode.window.withProgress(progress, () => this.execute(SUMMARIZE, { text }));
    if (!response) return;
    const { summary } = response as { summary: string };
    const choice = await vscode.window.showInformationMessage(escapeLinks(summary), "Copy");
    if (choice) await vscode.env.clipboard.writeText(summary);
  }

  /** Runs a server command with its user interface. Returns undefined after an error or a cancellation. */
  execute(command: string, argument: unknown): Promise<unknown> {
    return reportErrors(async () => {
      switch (command) {
        case EXPLAIN:
        case WHY:
          return this.explain(command, argument);
        case COMPARE:
          return this.panel.showComparison(await this.executeOnServer<Comparison>(command, argument));
        case ASK:
          return askModelServer(this.executeOnServer, (name, target) => this.execute(name, target), argument ?? {});
        case RENAME:
          return renameMethod(this.executeOnServer, argument ?? {});
        case INSERT_COMMENT:
        case SUGGEST_COMMENT:
          return previewComment(this.executeOnServer, argument);
        case DOCUMENT_FILE:
          return previewFileComments(this.executeOnServer, argument);
        default:
          return this.executeOnServer(command, argument);
      }
    });
  }

  clear(): void {
    this.explainCancellation?.cancel();
    this.decorations.show(undefined);
  }

  private async explain(command: string, argument: unknown): Promise<Explanation> {
    this.clear();
    const { token } = (this.explainCancellation = new vscode.CancellationTokenSource());
    // This context key enables the Escape keybinding, which cancels the request.
    void vscode.commands.executeCommand("setContext", "namelens.isExplaining", true);
    const regionListener = this.server.onRegion((region) => {
      if (!token.isCancellationRequested) this.decorations.show({ ...region, features: [], context: [] });
    });
    try {
      const explanation = await executeServerCommand<Explanation>(this.server, command, argument, token);
      if (!token.isCancellationRequested) {
        this.decorations.show(explanation);
        this.panel.showExplanation(explanation);
      }
      return explanation;
    } catch (error) {
      if (!token.isCancellationRequested) this.decorations.show(undefined);
      throw error;
    } finally {
      regionListener.dispose();
    }
  }
}

/** Returns the `{uri, position}` argument for the cursor, or shows a message if the editor's language is not enabled. */
function getCursorTarget(): { uri: string; position: Position } | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !getEnabledLanguages().includes(editor.document.languageId)) {
    void vscode.window.showInformationMessage(
      "Namelens: put the cursor in a Java file. Python and C++ can be enabled in the settings.",
    );
    return undefined;
  }
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}

/** Runs `task`, and shows any error except a cancellation as a warning. */
async function reportErrors(task: () => Promise<unknown>): Promise<unknown> {
  try {
    return await task();
  } catch (error) {
    if (!(error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled)) {
      void vscode.window.showWarningMessage(`Namelens: ${getErrorMessage(error)}`);
    }
    return undefined;
  }
}
