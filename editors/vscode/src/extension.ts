import * as vscode from "vscode";
import { executeServerCommand, Commands } from "./commands";
import { Environment } from "./environment";
import { Decorations } from "./decorations";
import { Panel } from "./panel";
import { ASK, COMPARE, EXPLAIN, INSERT_COMMENT, OPEN_EXAMPLE, type OpenedExample, RENAME, WHY } from "./protocol";
import { Server } from "./server";
import { updateSetting, getEnabledLanguages, getSetting } from "./settings";
import { StatusItem } from "./status";

const SETTINGS_REQUIRING_RESTART = ["enabled", "path", "python", "cpp"];

let stopServer: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Namelens", { log: true });
  const status = new StatusItem();
  const decorations = new Decorations();
  const server: Server = new Server(new Environment(context, log), status, log, (name, argument) =>
    commands.execute(name, argument),
  );
  const panel = new Panel(vscode.Uri.joinPath(context.extensionUri, "media"), ({ id }) =>
    executeServerCommand<OpenedExample>(server, OPEN_EXAMPLE, { id }),
  );
  const commands = new Commands(server, decorations, panel);
  stopServer = () => server.stop();

  const handlers: Record<string, (target?: object) => unknown> = {
    explainPrediction: () => commands.runAtCursor(WHY),
    explainComment: () => commands.runAtCursor(EXPLAIN, { comment: true }),
    whyPrediction: () => commands.runAtCursor(WHY),
    whyNotMyName: () => commands.contrastCurrentName(),
    documentThisFile: () => commands.documentFile(),
    insertDocComment: () => commands.runAtCursor(INSERT_COMMENT),
    acceptName: () => commands.runAtCursor(RENAME),
    compareModels: () => commands.runAtCursor(COMPARE),
    summarizeSelection: () => commands.summarizeSelection(),
    clearExplanation: () => commands.clear(),
    // The hover's link passes a target, and the context menu passes the document's URI.
    askModelServer: (target) => (target && "position" in target ? commands.execute(ASK, target) : commands.runAtCursor(ASK)),
    selectModel: () => commands.selectModel(),
    toggleQuiet: () => updateSetting("quiet", !getSetting<boolean>("quiet")),
    toggleEnabled: () => updateSetting("enabled", !getSetting<boolean>("enabled")),
    restart: () => server.restart(),
    showLog: () => log.show(),
  };

  function applySettings(): void {
    status.refresh();
    void vscode.commands.executeCommand("setContext", "namelens.languages", getEnabledLanguages());
  }

  context.subscriptions.push(
    log,
    status,
    decorations,
    panel,
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(`namelens.${name}`, handler),
    ),
    vscode.workspace.onDidOpenTextDocument(() => server.startIfNeeded()),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (!event.affectsConfiguration("namelens")) return;
      applySettings();
      if (SETTINGS_REQUIRING_RESTART.some((name) => event.affectsConfiguration(`namelens.${name}`))) {
        commands.clear();
        await server.restart();
      } else {
        await server.sendSettings();
      }
    }),
  );
  applySettings();
  void server.startIfNeeded();
}

export function deactivate(): Promise<void> | undefined {
  return stopServer?.();
}
