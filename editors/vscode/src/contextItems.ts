// Locates an explanation's context items in a document.
import * as vscode from "vscode";
import type { ContextItem } from "./protocol";

/**
 * Returns the ranges of the identifiers that `item` refers to on its line, or the range of the line's code if there are none.
 * For a call site the identifier is `methodName`, the name of the explained method.
 */
export function findItemRanges(document: vscode.TextDocument, item: ContextItem, methodName: string): vscode.Range[] {
  if (item.line > document.lineCount) return [];
  const { text, lineNumber, firstNonWhitespaceCharacterIndex } = document.lineAt(item.line - 1);
  const identifiers = [...text.matchAll(/[\p{ID_Continue}$]+/gu)];
  const ranges = (item.kind === "call-site" ? [methodName] : item.text.split(", ")).flatMap((name) => {
    const match = identifiers.find(([identifier]) => identifier === name);
    return match ? [new vscode.Range(lineNumber, match.index, lineNumber, match.index + name.length)] : [];
  });
  return ranges.length ? ranges : [new vscode.Range(lineNumber, firstNonWhitespaceCharacterIndex, lineNumber, text.length)];
}
