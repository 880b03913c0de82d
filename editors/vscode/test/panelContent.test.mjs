// Unit tests of the panel's HTML and of the location of context items.
import assert from "node:assert/strict";
import { test } from "node:test";
import { loadSource } from "./loadSource.mjs";

class Range {
  constructor(line, start, _endLine, end) {
    Object.assign(this, { line, start, end });
  }
}

const { findItemRanges, renderExplanation } = loadSource(["contextItems", "panelContent"], { Range });

const EXPLANATION = {
  name: "getDepth",
  task: "name",
  prediction: "getHeight",
  summary: "Because it returns `height`",
  names: [{ name: "getHeight", probability: 0.9 }, { name: "size", probability: 0.05 }],
  status: "minimal",
  meaning: "",
  features: [{ text: "height" }],
  context: [],
  sufficient: ["oov METHOD_NAME() { return height; }"],
  remainder: "int METHOD_NAME() { return oov; }",
  remainderContext: [],
  remainderPrediction: "size",
  notes: [],
  variants: 12,
};

const renderHtml = (overrides) => renderExplanation({ ...EXPLANATION, ...overrides }).text;

function renderText(overrides) {
  const text = renderHtml(overrides).replace(/<[^>]*>/g, "");
  return text.replace(/&#(\d+);/g, (_entity, code) => String.fromCharCode(code)).replace(/\s+/g, " ");
}

function findItemTexts(lineText, item) {
  const line = { text: lineText, lineNumber: 0, firstNonWhitespaceCharacterIndex: lineText.search(/\S/) };
  const ranges = findItemRanges({ lineCount: 1, lineAt: () => line }, { line: 1, ...item }, "load");
  return ranges.map(({ start, end }) => [start, lineText.slice(start, end)]);
}

test("mask tokens become placeholders, except inside literals and identifiers", () => {
  const text = renderText({ sufficient: [`oov METHOD_NAME() { f('"', oov, "an \\" oov", éoov, oov$1); }`] });
  assert.ok(text.includes(`□ METHOD_NAME() { f('"', □, "an \\" oov", éoov, oov$1); }`), text);
});

test("markup in the summary and in context items is escaped", () => {
  const context = [{ kind: "class", text: "<i>", uri: "file:///my%20project/%3Cu%3E.java", line: 3 }];
  const overrides = { summary: 'Because it contains `"<b>"` and **`x`**', context };
  assert.doesNotMatch(renderHtml(overrides), /<[biu]>/);
  assert.match(renderText(overrides), /contains "<b>" and \*\*x\*\*\. Key features height Class <i> <u>\.java:3/);
});

test("a workspace example that is a key feature is listed once", () => {
  const context = [{ kind: "neighbor", text: "getHeight", uri: "file:///src/Box.java", line: 7 }];
  const examples = ["Box.java", "ToolBox.java"].map((path) => ({ name: "getHeight", match: "workspace", path, line: 7, similarity: 0.5 }));
  assert.deepEqual(renderText({ context, examples }).match(/\w+\.java:7/g), ["Box.java:7", "ToolBox.java:7"]);
});

test("a contrast's title has the preferred name first", () => {
  assert.match(renderText({ against: "size" }), /getHeight versus size/);
  assert.match(renderText({ against: "getHeight" }), /getHeight versus size/);
});

test("a context item is located by whole identifiers, or else by its line", () => {
  assert.deepEqual(findItemTexts("  reload(); load();", { kind: "call-site", text: "start" }), [[12, "load"]]);
  assert.deepEqual(findItemTexts("class A extends B implements C {", { kind: "supertypes", text: "B, C" }), [[16, "B"], [29, "C"]]);
  assert.deepEqual(findItemTexts("  @Deprecated", { kind: "class", text: "A" }), [[2, "@Deprecated"]]);
  assert.deepEqual(findItemTexts("class A {", { kind: "class", text: "A", line: 2 }), []);
});
