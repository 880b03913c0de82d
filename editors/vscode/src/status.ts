// The status bar item: shows the server's state and runs a state-specific command on click.
import * as vscode from "vscode";
import type { ServerStatus } from "./protocol";
import { getSetting } from "./settings";

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  private status: ServerStatus | undefined;

  constructor() {
    this.item.name = "Namelens";
  }

  set(status: ServerStatus): void {
    this.status = status;
    this.refresh();
  }

  refresh(): void {
    const isEnabled = getSetting<boolean>("enabled");
    const hasFailed = isEnabled && this.status?.state === "failed";
    this.item.backgroundColor = hasFailed
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    if (!isEnabled) {
      this.show("$(circle-slash) Namelens: off", "Click to enable.", "toggleEnabled");
    } else if (!this.status) {
      this.item.hide();
    } else if (hasFailed) {
      this.show("$(error) Namelens: failed", `${this.status.message} Click to retry.`, "restart");
    } else if (this.status.state === "absent") {
      this.show("$(cloud-download) Namelens: not installed", "Click to install the server.", "restart");
    } else if (this.status.state === "loading") {
      this.show("$(loading~spin) Namelens: loading", "Click for the log.", "showLog");
    } else if (getSetting<boolean>("quiet")) {
      this.show("$(mute) Namelens: quiet", "Click to show code lenses on every method.", "toggleQuiet");
    } else {
      const clickHint = "Click for quiet mode: code lenses only on methods that should be renamed.";
      const { serverModel } = this.status;
      const model = serverModel ? `default, and ${serverModel} on request` : getSetting<string>("model");
      this.show("$(eye) Namelens: ready", `Model: ${model}. ${clickHint}`, "toggleQuiet");
    }
  }

  dispose(): void {
    this.item.dispose();
  }

  private show(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command: `namelens.${command}` });
    this.item.show();
  }
}
