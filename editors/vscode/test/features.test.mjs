import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { after, before } from "node:test";
import { ATTEMPT_OPTIONS, startHttpServer, waitUntil, findExecutable, useStubModel, Workbench } from "./workbench.mjs";

const JAVA_SOURCE = `public class Shelf {
    int height;

    public int getDepth() { /* é😀 */ return height; }

    String hint() { return label.concat("<b>bold</b> ](command:x)"); }
}
`;
const RUST_SOURCE = "fn total(values: &[i32]) -> i32 { values.iter().sum() }\n";
const CACHE_SOURCE = `public class Cache {
    public void evict(String key) { map.remove(key); }

    public void store(String token) { list.add(token); }
}
`;
const PYTHON_SOURCE = `def area(w, h):
    return w * h


def scale(factor):
    """Resize the shape.

    :param ratio: the multiplier
    """
    resize(factor)
`;
const PYTHON_CALL_SOURCE = `def discard(items):
    """Empty the list."""
    log(f"é😀 {items}"); items.clear()
`;
const CPP_SOURCE = "/** @param amount the increment */\nvoid grow(int step) { size += step; }\n";
const workbench = new Workbench({
  "Cache.java": CACHE_SOURCE,
  "Shelf.java": JAVA_SOURCE,
  "area.py": PYTHON_SOURCE,
  "grow.cpp": CPP_SOURCE,
  "sum.rs": RUST_SOURCE,
});
let downloadServer, page, servedSource;

before(async () => {
  useStubModel();
  downloadServer = await startHttpServer((request, response) => response.writeHead(servedSource ? 200 : 404).end(servedSource));
  workbench.configure({ "namelens.path": findExecutable("namelens") });
  await workbench.start({ env: { NAMELENS_DOWNLOADS: `http://127.0.0.1:${downloadServer.port}` } });
  page = workbench.page;
});

after(async () => {
  downloadServer.server.close();
  await workbench.stop();
});

function getDecoratedTokens() {
  return page.locator(".view-line span span").evaluateAll((spans) =>
    spans
      .filter((span) => span.ownerDocument.defaultView.getComputedStyle(span).fontWeight === "700")
      .map((span) => span.textContent),
  );
}

/** The editor may render one feature, such as `[]`, as several spans. */
function waitForDecorations(features) {
  return waitUntil(`decorations on ${features}`, async () => (await getDecoratedTokens()).join("") === features.join(""));
}

workbench.addStep("Python is opt-in, and the first Java file starts the server", async () => {
  await workbench.openFile("area.py");
  assert.equal(await workbench.getStatusItem("").count(), 0);
  await workbench.openFile("Shelf.java");
  await workbench.getCodeLens("Better name? getHeight").waitFor();
  await workbench.getStatusItem("ready").waitFor();
  assert.equal(await workbench.getCodeLens("Why").count(), 0);
});

workbench.addStep("the hover has the finding, the alternatives and the comment", async () => {
  const hasText = /misleading-name.*getHeight.*Doc comment/s;
  await workbench.useHover("getDepth", (hover) => hover.filter({ hasText }).waitFor(ATTEMPT_OPTIONS));
});

workbench.addStep("explain from the palette decorates the key features after an emoji, until Escape", async () => {
  await workbench.getToken("getDepth").click();
  await workbench.runCommand("Namelens: Explain Prediction");
  await workbench.panel.locator("h1", { hasText: "getHeight" }).waitFor();
  const features = await workbench.panel.locator("button.feature").allTextContents();
  assert.ok(features.includes("height"));
  await waitForDecorations(features);
  assert.equal(await workbench.panel.locator("progress").count(), 5);
  assert.match(await workbench.panel.locator(".sufficient").textContent(), /height/);
  assert.doesNotMatch(await workbench.panel.locator(".remainder").textContent(), /height/);
  await page.keyboard.press("Escape");
  await waitUntil("the decorations to clear", async () => (await getDecoratedTokens()).length === 0);
});

workbench.addStep("the panel works by keyboard, and escapes HTML in source text", async () => {
  await workbench.panel.locator("button.feature", { hasText: "height" }).press("Enter");
  await page.locator(".statusbar-item", { hasText: "(6 selected)" }).waitFor();
  await workbench.getCodeLens("Explain").nth(1).click();
  await workbench.panel.locator("h1", { hasText: "hint" }).waitFor();
  assert.ok((await workbench.panel.locator("main").textContent()).includes("<b>bold</b>"));
  assert.equal(await workbench.panel.locator("b").count(), 0);
});

workbench.addStep("one click opens a styled panel with the summary, the key features and the examples", async () => {
  await workbench.getCodeLens("Explain").first().click();
  await workbench.panel.locator("h1 + .summary", { hasText: "Because it returns height." }).waitFor();
  const panelText = await workbench.panel.locator("main").textContent();
  assert.match(panelText, /Key features.*height.*Similar training methods.*named like the prediction.*□ is a masked token/s);
  assert.doesNotMatch(panelText, /oov/);
  const getCursorStyle = (element) => element.ownerDocument.defaultView.getComputedStyle(element).cursor;
  assert.equal(await workbench.panel.locator(".sufficient .masked").first().evaluate(getCursorStyle), "help");
});

workbench.addStep("an example opens beside the user's method, or reports its URL if the download fails", async () => {
  await workbench.panel.locator("#example-0").click();
  await workbench.panel.locator(".status-message", { hasText: /could not download.*see https/ }).waitFor();
  // The mirror serves a synthetic Java file with a method at the example's line.
  const whyOutput = execFileSync(findExecutable("namelens"), ["why", "--json", `${workbench.workspaceDirectory}/Shelf.java:4`]);
  const { name, line } = JSON.parse(whyOutput).examples[1];
  servedSource = `${"\n".repeat(line - 1)}int ${name}() {\n    return mirrored + inTheTest;\n}\n`;
  await workbench.panel.locator("#example-1").click();
  await workbench.panel.locator(".side-by-side .example", { hasText: "mirrored" }).waitFor();
  assert.ok((await workbench.panel.locator(".side-by-side mark").allTextContents()).includes("height"));
});

workbench.addStep("Why Not My Name? contrasts the prediction with the current name", async () => {
  await workbench.getToken("getDepth").click();
  await workbench.runCommand("Namelens: Why Not My Name?");
  await workbench.panel.locator(".summary", { hasText: /prefers getHeight.* to getDepth/ }).waitFor();
});

workbench.addStep("Compare Models shows every name model's prediction", async () => {
  await workbench.getToken("getDepth").click();
  await workbench.runCommand("Namelens: Compare Models");
  await workbench.panel.locator("h1", { hasText: "Predictions for getDepth" }).waitFor();
  const { models } = JSON.parse(execFileSync(findExecutable("namelens"), ["compare", "--json", `${workbench.workspaceDirectory}/Shelf.java:4`]));
  assert.deepEqual(await workbench.panel.locator(".models .label").allTextContents(), models.map((result) => result.prediction));
  assert.ok((await workbench.panel.locator("figure").first().locator("mark").allTextContents()).includes("height"));
  await workbench.getToken("getDepth").click();
  await workbench.runCommand("Namelens: Explain Prediction");
  await workbench.panel.locator("h1 + .summary", { hasText: "Because it returns height." }).waitFor();
  await waitForDecorations(await workbench.panel.locator("button.feature").allTextContents());
});

workbench.addStep("a comment is previewed and inserted from the context menu, and the edit clears the decorations", async () => {
  await workbench.getToken("getDepth").click({ button: "right" });
  const item = page.getByRole("menuitem", { name: "Insert Doc Comment" });
  await item.hover();
  await item.click({ delay: 200 });
  const dialog = page.locator(".monaco-dialog-box", { hasText: /\/\*\*.*Returns the height\..*\*\//s });
  await dialog.waitFor();
  assert.equal(await workbench.getToken("Returns the height.").count(), 0);
  await dialog.getByRole("button", { name: "Insert" }).click();
  await workbench.getToken("Returns the height.").waitFor();
  await waitUntil("the decorations to clear", async () => (await getDecoratedTokens()).length === 0);
});

workbench.addStep("the status bar item toggles quiet mode, and a command disables the extension", async () => {
  await workbench.getStatusItem("ready").click();
  await waitUntil("one code lens line", async () => (await workbench.getCodeLens("Explain").count()) === 1);
  await workbench.getStatusItem("quiet").click();
  await waitUntil("two code lens lines", async () => (await workbench.getCodeLens("Explain").count()) === 2);
  await workbench.runCommand("Namelens: Turn On or Off");
  await waitUntil("no code lenses", async () => (await workbench.getCodeLens("Explain").count()) === 0);
  await workbench.getStatusItem("off").click();
  await waitUntil("two code lens lines", async () => (await workbench.getCodeLens("Explain").count()) === 2);
});

workbench.addStep("an unknown model reports a failure with the cause, and Select Model recovers", async () => {
  workbench.configure({ "namelens.model": "nope", "namelens.python": true, "namelens.cpp": true, "namelens.threshold": 0 });
  await workbench.getStatusItem("failed").waitFor();
  await workbench.getNotification("unknown model 'nope'").waitFor();
  await workbench.runCommand("Namelens: Select Model");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: /^default/ }).click();
  await workbench.getStatusItem("ready").waitFor();
  await workbench.runCommand("Notifications: Clear All Notifications");
  Object.assign(workbench.settings, { "namelens.model": "default", "namelens.threshold": 0.2 });
});

workbench.addStep("once opted in, Python gets docstrings", async () => {
  await workbench.openFile("area.py");
  await workbench.getCodeLens("Add doc").click();
  await page.locator(".monaco-dialog-box").getByRole("button", { name: "Insert" }).click();
  await workbench.getToken('"""Uses h.').waitFor();
});

workbench.addStep("a Python function is explained, with its key features decorated and its evidence in Python", async () => {
  // Created only now: the stub model would have copied its docstring in the previous step.
  writeFileSync(`${workbench.workspaceDirectory}/discard.py`, PYTHON_CALL_SOURCE);
  await workbench.openFile("discard.py");
  await workbench.getToken("discard").click();
  await workbench.runCommand("Namelens: Explain Prediction");
  await workbench.panel.locator("h1 + .summary", { hasText: "Because it calls clear." }).waitFor();
  const features = await workbench.panel.locator("button.feature").allTextContents();
  assert.ok(features.includes("clear"));
  await waitForDecorations(features);
  assert.equal(await workbench.panel.locator(".sufficient").textContent(), "def METHOD_NAME():\n    □.clear()");
  assert.doesNotMatch(await workbench.panel.locator(".remainder").textContent(), /clear|Empty/);
  await page.keyboard.press("Escape");
});

workbench.addStep("stale tags in Python and C++ get a diagnostic and a quick fix", async () => {
  for (const [fileName, staleName, parameter] of [["area.py", "ratio", "factor"], ["grow.cpp", "amount", "step"]]) {
    await workbench.openFile(fileName);
    await page.locator(".squiggly-info").first().waitFor({ state: "attached" });
    await workbench.applyQuickFix(staleName, parameter);
    await waitUntil("the quick fix", async () => (await workbench.getToken(staleName).count()) === 0);
    await workbench.saveAll();
    assert.ok(workbench.readSavedFile(fileName).includes(`param ${parameter}`));
  }
});

workbench.addStep("a selection in any language is summarized", async () => {
  await workbench.openFile("sum.rs");
  await workbench.getToken("total").click();
  await page.keyboard.press("Control+a");
  await workbench.runCommand("Namelens: Summarize Selection");
  const { comment } = JSON.parse(execFileSync(findExecutable("namelens"), ["summarize", "--json"], { input: RUST_SOURCE }));
  await workbench.getNotification(comment).waitFor();
  await workbench.runCommand("Notifications: Clear All Notifications");
});

workbench.addStep("Document This File inserts only the comments that are accepted in the preview", async () => {
  await workbench.openFile("Cache.java");
  await workbench.getCodeLens("Add doc").nth(1).waitFor();
  await workbench.getToken("evict").click();
  await workbench.runCommand("Namelens: Document This File");
  await workbench.getPreviewRows().nth(1).waitFor();
  await workbench.getPreviewRows().filter({ hasText: "store" }).getByRole("checkbox").check();
  assert.equal(await workbench.getPreviewRows().count(), 2);
  await page.locator(".bulk-edit-panel").getByRole("button", { name: "Apply" }).click();
  await workbench.getToken("@param").waitFor();
  await workbench.saveAll();
  const savedSource = workbench.readSavedFile("Cache.java");
  assert.match(savedSource, /\*\/\n {4}public void store/);
  assert.equal(savedSource.replace(/ {4}\/\*\*.*?\*\/\n/s, ""), CACHE_SOURCE);
});

workbench.addStep("the preview rejects its edit if the document has changed", async () => {
  await workbench.getToken("evict").click();
  await workbench.runCommand("Namelens: Document This File");
  await workbench.getPreviewRows().getByRole("checkbox").check();
  await workbench.getToken("evict").click();
  await page.keyboard.press("Control+Shift+Enter");
  await page.locator(".bulk-edit-panel").getByRole("button", { name: "Apply" }).click();
  await page.locator(".monaco-dialog-box", { hasText: "changed in the meantime" }).getByRole("button", { name: "OK" }).click();
  await workbench.saveAll();
  assert.match(workbench.readSavedFile("Cache.java"), /Cache \{\s+public void evict/);
});
