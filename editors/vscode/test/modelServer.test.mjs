// A model server in real VS Code, against a mock on loopback.
import assert from "node:assert/strict";
import { appendFileSync, globSync } from "node:fs";
import { json } from "node:stream/consumers";
import { after, before } from "node:test";
import { ATTEMPT_OPTIONS, findExecutable, startHttpServer, useStubModel, waitUntil, Workbench } from "./workbench.mjs";

const MODEL = "mock-coder:7b";
const SUMMARY = "Reads the <b>height</b> */ $(zap) now.";
const workbench = new Workbench({
  "Shelf.java": "public class Shelf {\n    private int getDepth() { return height; }\n}\n",
  "box.py": "def get_depth(box):\n    box.measure_all()\n    return height\n",
});
const prompts = [];
let mock, page, responseGate;

function createReply(prompt) {
  if (prompt.endsWith("Summary:")) return SUMMARY;
  if (!prompt.endsWith("Name:")) return "The height in pixels.";
  return prompt.includes("return height") ? "Sure! I suggest `fetchHeight`." : "perform";
}

async function handleRequest(request, response) {
  let body = { data: [{ id: "mock-chat" }, { id: MODEL }] };
  if (request.method === "POST") {
    const prompt = (await json(request)).messages.at(-1).content;
    prompts.push(prompt);
    await responseGate?.promise;
    body = { choices: [{ message: { content: createReply(prompt) } }] };
  }
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
}

before(async () => {
  useStubModel();
  mock = await startHttpServer(handleRequest);
  workbench.configure({ "namelens.path": findExecutable("namelens"), "namelens.python": true });
  await workbench.start();
  page = workbench.page;
});

after(async () => {
  mock.server.close();
  await workbench.stop();
});

function getQuickPickRow(text) {
  return page.locator(".quick-input-list .monaco-list-row", { hasText: text });
}

async function fillInputBox(prompt, text) {
  const widget = page.locator(".quick-input-widget", { hasText: prompt });
  await widget.locator(".quick-input-box input").fill(text);
  await page.keyboard.press("Enter");
}

async function askFromPalette(name) {
  await workbench.getToken(name).click();
  await workbench.runCommand("Namelens: Ask Model Server");
}

workbench.addStep("Select Model lists the models at an address", async () => {
  await workbench.openFile("Shelf.java");
  await workbench.getCodeLens("getHeight").waitFor();
  await workbench.runCommand("Namelens: Select Model");
  await getQuickPickRow("Model server…").click();
  await fillInputBox("OpenAI-compatible server", `http://127.0.0.1:${mock.port}`);
  await fillInputBox("environment variable", "");
  await getQuickPickRow(MODEL).click();
  await page.locator(`.statusbar-item [aria-label*="${MODEL} on request"]`).waitFor();
  await workbench.getCodeLens("getHeight").waitFor();
  assert.deepEqual(prompts, []);
  // The next step withholds a response for as long as the editor needs.
  const [configPath] = globSync(`${workbench.home}/namelens/servers/*/*/namelens.toml`);
  appendFileSync(configPath, "timeout = 3600\n");
});

workbench.addStep("the hover's link asks the server, and a pending answer does not block code lenses", async () => {
  responseGate = Promise.withResolvers();
  await workbench.useHover("getDepth", (hover) => hover.locator("a", { hasText: `Ask ${MODEL}` }).click(ATTEMPT_OPTIONS));
  await waitUntil("the request", () => prompts.length > 0);
  assert.doesNotMatch(prompts[0], /getDepth/);
  await workbench.openFile("box.py");
  await workbench.getCodeLens("measure_all").waitFor();
  await workbench.openFile("Shelf.java");
  responseGate.resolve();
  await getQuickPickRow(SUMMARY).waitFor();
  assert.equal(await getQuickPickRow("%").count(), 0);
});

workbench.addStep("the server's comment is previewed, and inserted as text", async () => {
  await getQuickPickRow(SUMMARY).click();
  const dialog = page.locator(".monaco-dialog-box", { hasText: "@return the height in pixels" });
  await dialog.getByRole("button", { name: "Insert" }).click();
  await workbench.getToken("@return").waitFor();
  await workbench.saveAll();
  assert.ok(workbench.readSavedFile("Shelf.java").includes("* Reads the &lt;b&gt;height&lt;/b&gt; *&#47; $(zap) now.\n"));
});

workbench.addStep("the palette asks the server, and its name is applied", async () => {
  await askFromPalette("getDepth");
  await getQuickPickRow("Rename to fetchHeight").click();
  await workbench.getToken("fetchHeight").waitFor();
});

workbench.addStep("a Python function is explained for the bundled model, and for the server", async () => {
  await workbench.openFile("box.py");
  await workbench.getCodeLens("measure_all").waitFor();
  await workbench.getToken("get_depth").click();
  await workbench.runCommand("Namelens: Explain Prediction");
  await workbench.panel.locator("h1", { hasText: "measure_all" }).waitFor();
  assert.ok((await workbench.panel.locator("button.feature").allTextContents()).includes("measure_all"));
  await askFromPalette("get_depth");
  await getQuickPickRow("Explain this name").click();
  await workbench.panel.locator("h1", { hasText: "fetch_height" }).waitFor();
  assert.ok((await workbench.panel.locator("button.feature").allTextContents()).includes("height"));
  const text = await workbench.panel.locator("main").textContent();
  assert.ok(text.includes(`Predicted by ${MODEL}`));
  assert.doesNotMatch(text, /%/);
});

workbench.addStep("a server that is down gives one message", async () => {
  mock.server.close();
  mock.server.closeAllConnections();
  await workbench.openFile("Library.java");
  await askFromPalette("isEmpty");
  await workbench.getNotification("is not reachable").waitFor();
  assert.equal(await workbench.getNotification("Namelens").count(), 1);
});
