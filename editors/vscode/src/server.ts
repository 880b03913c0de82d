// The language client's lifecycle. It starts with the first supported document; state changes are serialized.
import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import type { Environment } from "./environment";
import { installServer, resolveServerPath, NotInstalledError, confirmInstall } from "./serverPath";
import { createAskLink } from "./modelServer";
import type { ExplanationRegion, ServerStatus } from "./protocol";
import { getEnabledLanguages, getServerSettings, getSetting } from "./settings";
import type { StatusItem } from "./status";
import { getErrorMessage } from "./format";

export type CommandRunner = (command: string, argument: unknown) => Promise<unknown>;

export class Server {
  models = ["default"];
  private serverModel: string | null | undefined;
  private readonly regionEmitter = new vscode.EventEmitter<ExplanationRegion>();
  readonly onRegion = this.regionEmitter.event;
  private client: LanguageClient | undefined;
  private startAttempted = false;
  private queue: Promise<void> = Promise.resolve();

  constructor(
    private readonly environment: Environment,
    private readonly status: StatusItem,
    private readonly log: vscode.LogOutputChannel,
    private readonly runCommand: CommandRunner,
  ) {}

  startIfNeeded(isRequested = false): Promise<void> {
    return this.enqueue(async () => {
      const languages = getEnabledLanguages();
      const isNeeded = vscode.workspace.textDocuments.some((document) => languages.includes(document.languageId));
      if ((isNeeded || isRequested) && !this.startAttempted && getSetting<boolean>("enabled")) await this.start();
    });
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.startIfNeeded();
  }

  stop(): Promise<void> {
    return this.enqueue(async () => {
      const client = this.client;
      this.client = undefined;
      this.startAttempted = false;
      await client?.dispose().catch((error: unknown) => this.log.warn(getErrorMessage(error)));
    });
  }

  async getRunningClient(): Promise<LanguageClient> {
    await this.startIfNeeded(true);
    if (this.client?.isRunning()) return this.client;
    throw new Error(getSetting<boolean>("enabled") ? "the server is not running" : "namelens.enabled is false");
  }

  async sendSettings(): Promise<void> {
    if (!this.client?.isRunning()) return;
    const settings = { namelens: getServerSettings() };
    await this.client.sendNotification("workspace/didChangeConfiguration", { settings });
  }

  private enqueue(task: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(task).catch((error: unknown) => this.handleError(error));
    return this.queue;
  }

  private async start(): Promise<void> {
    this.startAttempted = true;
    this.status.set({ state: "loading", message: "" });
    const command = await resolveServerPath(this.environment);
    this.log.info(`Starting ${command}`);
    const client = new LanguageClient(
      "namelens",
      "Namelens",
      { command, args: ["serve"] },
      {
        documentSelector: getEnabledLanguages().flatMap((language) =>
          ["file", "untitled"].map((scheme) => ({ language, scheme })),
        ),
        initializationOptions: () => ({ ...getServerSettings(), ownViews: true }),
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          executeCommand: (name, args) => this.runCommand(name, args[0]),
          provideHover: async (document, position, token, next) => {
            const hover = await next(document, position, token);
            // First, because the hover scrolls when it is long.
            if (this.serverModel) hover?.contents.unshift(createAskLink(this.serverModel, document.uri, position));
            return hover;
          },
          // VS Code omits a hint from the Problems view, and shows its message only on its first two characters.
          handleDiagnostics(uri, diagnostics, next) {
            for (const diagnostic of diagnostics) {
              if (diagnostic.severity === vscode.DiagnosticSeverity.Hint) diagnostic.severity = vscode.DiagnosticSeverity.Information;
            }
            next(uri, diagnostics);
          },
        },
      },
    );
    client.onNotification("namelens/status", (status: ServerStatus) => {
      this.models = status.models ?? this.models;
      this.serverModel = status.serverModel;
      void vscode.commands.executeCommand("setContext", "namelens.hasModelServer", Boolean(status.serverModel));
      this.status.set(status);
    });
    client.onNotification("namelens/region", (region: ExplanationRegion) => this.regionEmitter.fire(region));
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped && client === this.client) {
        this.status.set({ state: "failed", message: "The server stopped; see the log for the cause." });
      }
    });
    this.client = client;
    await client.start();
  }

  private handleError(error: unknown): void {
    const message = getErrorMessage(error);
    this.log.error(message);
    this.status.set({ state: error instanceof NotInstalledError ? "absent" : "failed", message });
    // Prompts are not awaited in the queue, because the user may never respond.
    void (error instanceof NotInstalledError ? this.promptInstall() : this.promptRetry(message));
  }

  private async promptInstall(): Promise<void> {
    if (!(await confirmInstall())) return;
    await this.enqueue(async () => {
      if (this.client) return;
      this.status.set({ state: "loading", message: "" });
      await installServer(this.environment, "Installing the Namelens server");
      await this.start();
    });
  }

  private async promptRetry(message: string): Promise<void> {
    const choice = await vscode.window.showErrorMessage(`Namelens: ${message}`, "Try Again", "Show Log");
    if (choice === "Try Again") await this.restart();
    if (choice === "Show Log") this.log.show();
  }
}
