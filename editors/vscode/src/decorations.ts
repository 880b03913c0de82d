// Editor decorations for an explanation: tints the region, outlines the key features and dims the other tokens.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import { findItemRanges } from "./contextItems";
import type { Explanation, ExplanationRegion } from "./protocol";

type Highlights = ExplanationRegion & Pick<Explanation, "features" | "context">;

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export class Decorations implements vscode.Disposable {
  private readonly region = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("namelens.regionBackground"),
  });
  private readonly feature = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("namelens.featureBackground"),
    border: "1px solid",
    borderColor: new vscode.ThemeColor("namelens.featureBorder"),
    borderRadius: "3px",
    fontWeight: "bold",
  });
  private readonly dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.6" });
  private readonly listeners = [
    vscode.window.onDidChangeVisibleTextEditors(() => this.applyDecorations()),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length && document.uri.toString() === this.explanation?.uri) this.show(undefined);
    }),
  ];
  private explanation: Highlights | undefined;

  show(explanation: Highlights | undefined): void {
    this.explanation = explanation;
    void vscode.commands.executeCommand("setContext", "namelens.isExplaining", !!explanation);
    this.applyDecorations();
  }

  dispose(): void {
    vscode.Disposable.from(this.region, this.feature, this.dimmed, ...this.listeners).dispose();
  }

  private applyDecorations(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { uri, version } = editor.document;
      const current =
        uri.toString() === this.explanation?.uri && version === this.explanation.version ? this.explanation : undefined;
      const region = current?.region.map(toRange) ?? [];
      const features = current?.features.map((feature) => toRange(feature.range)) ?? [];
      const localItems = current?.context.filter((item) => item.uri === current.uri) ?? [];
      const items = current ? localItems.flatMap((item) => findItemRanges(editor.document, item, current.name)) : [];
      editor.setDecorations(this.region, region);
      editor.setDecorations(this.feature, [...features, ...items]);
      editor.setDecorations(this.dimmed, current ? subtractRanges(toRange(current.range), [...region, ...features]) : []);
    }
  }
}

function subtractRanges(outerRange: vscode.Range, innerRanges: vscode.Range[]): vscode.Range[] {
  const gaps: vscode.Range[] = [];
  let position = outerRange.start;
  for (const innerRange of innerRanges.sort((a, b) => a.start.compareTo(b.start))) {
    if (innerRange.start.isAfter(position)) gaps.push(new vscode.Range(position, innerRange.start));
    if (innerRange.end.isAfter(position)) position = innerRange.end;
  }
  return [...gaps, new vscode.Range(position, outerRange.end)];
}
