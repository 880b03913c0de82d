// The side panel's webview: lifecycle and message handlers.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { renderComparison } from "./comparisonContent";
import { findItemRanges } from "./contextItems";
import { toRange } from "./decorations";
import { html, Html } from "./html";
import { type ExpandedExample, renderExplanation } from "./panelContent";
import type { Comparison, Example, Explanation, OpenedExample } from "./protocol";
import { getErrorMessage } from "./format";

/** The data attributes of the clicked button. Each value is an index into a list of the explanation. */
type PanelMessage = Partial<Record<"feature" | "context" | "example" | "neighbor", string>>;

export class Panel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private explanation: Explanation | undefined;
  private expanded: ExpandedExample | undefined;

  constructor(
    private readonly media: vscode.Uri,
    private readonly openExample: (example: Example) => Promise<OpenedExample>,
  ) {}

  showExplanation(explanation: Explanation): void {
    this.explanation = explanation;
    this.reveal(explanation.name);
    this.render(undefined);
  }

  showComparison(comparison: Comparison): void {
    this.explanation = this.expanded = undefined;
    this.reveal(comparison.name);
    this.setHtml(renderComparison(comparison));
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private reveal(name: string): void {
    this.panel ??= this.createWebviewPanel();
    this.panel.title = `Namelens: ${name}`;
    if (!this.panel.visible) this.panel.reveal(vscode.ViewColumn.Beside, true);
  }

  private createWebviewPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "namelens",
      "Namelens",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [] },
    );
    panel.onDidDispose(() => (this.panel = undefined));
    panel.webview.onDidReceiveMessage((message: PanelMessage) =>
      this.handleMessage(message).catch((error: unknown) => vscode.window.showWarningMessage(`Namelens: ${getErrorMessage(error)}`)),
    );
    return panel;
  }

  private async handleMessage(message: PanelMessage): Promise<void> {
    if (message.feature) await this.revealFeature(Number(message.feature));
    if (message.context) await this.revealContextItem(Number(message.context));
    if (message.example) await this.toggleExample(Number(message.example));
    if (message.neighbor) await this.revealWorkspaceExample(Number(message.neighbor));
  }

  private render(expanded: ExpandedExample | undefined): void {
    this.expanded = expanded;
    if (this.explanation) this.setHtml(renderExplanation(this.explanation, expanded));
  }

  private setHtml(content: Html): void {
    if (!this.panel) return;
    const { webview } = this.panel;
    // The assets are inlined, because a webview's resource requests can fail under load.
    const readAsset = (name: string) => new Html(readFileSync(vscode.Uri.joinPath(this.media, name).fsPath, "utf8"));
    const nonce = randomUUID();
    const policy = `default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
    webview.html = html`<!doctype html>
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta http-equiv="Content-Security-Policy" content="${policy}" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <style nonce="${nonce}">${readAsset("panel.css")}</style>
        </head>
        <body>
          <main>${content}</main>
          <script nonce="${nonce}">${readAsset("panel.js")}</script>
        </body>
      </html>`.text;
  }

  private async revealFeature(index: number): Promise<void> {
    const feature = this.explanation?.features[index];
    if (!this.explanation || !feature) return;
    const { uri, version } = this.explanation;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    await showDocument(document, document.version === version ? toRange(feature.range) : undefined);
  }

  private async revealContextItem(index: number): Promise<void> {
    const item = this.explanation?.context[index];
    if (!this.explanation || !item) return;
    const { name } = this.explanation;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(item.uri));
    await showDocument(document, findItemRanges(document, item, name)[0]);
  }

  private async revealWorkspaceExample(index: number): Promise<void> {
    const example = this.explanation?.examples?.[index];
    if (!example) return;
    const source = await this.openExample(example).catch(getErrorMessage);
    if (typeof source === "string") return this.render({ example, source });
    await showDocument(await vscode.workspace.openTextDocument(vscode.Uri.parse(source.uri)), toRange(source.range));
  }

  private async toggleExample(index: number): Promise<void> {
    const example = this.explanation?.examples?.[index];
    if (!example || example === this.expanded?.example) return this.render(undefined);
    this.render({ example, source: "Opening…" });
    const source = await this.openExample(example).catch(getErrorMessage);
    if (this.expanded?.example === example) this.render({ example, source });
  }
}

/** Focuses `document` in the editor group where it is visible, or else in the first group. */
async function showDocument(document: vscode.TextDocument, selection: vscode.Range | undefined): Promise<void> {
  const editor = vscode.window.visibleTextEditors.find((candidate) => candidate.document === document);
  await vscode.window.showTextDocument(document, { viewColumn: editor?.viewColumn ?? vscode.ViewColumn.One, selection });
}
