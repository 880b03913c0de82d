// Regenerates the manual's screenshots with the bundled model. Arguments select screenshots by name; the default is all.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findExecutable, REPOSITORY_ROOT, Workbench } from "./workbench.mjs";

const PROJECT_DIRECTORY = path.join(import.meta.dirname, "screenshotProject");
const THEMES = {
  dark: ["Default Dark Modern", "vs-dark"],
  light: ["Default Light Modern", "vs"],
  highContrast: ["Default High Contrast", "hc-black"],
};

const fileNames = readdirSync(PROJECT_DIRECTORY);
const workbench = new Workbench(Object.fromEntries(fileNames.map((name) => [name, readFileSync(path.join(PROJECT_DIRECTORY, name))])));

async function centerCursorLine() {
  const { page } = workbench;
  const [, lineNumber] = (await page.locator("#status\\.editor\\.selection").textContent()).match(/Ln (\d+)/);
  await page.keyboard.press("Control+g");
  await page.keyboard.type(`${lineNumber}\n`);
}

/** Shows `fileName` alone, without the side bar and the bottom panel, and puts the cursor on the identifier `word`. */
async function showFile(theme, fileName, word) {
  const { page } = workbench;
  const [themeName, themeClass] = THEMES[theme];
  workbench.configure({ "workbench.colorTheme": themeName });
  await page.locator(`.monaco-workbench.${themeClass}`).waitFor();
  if (await page.locator(".part.panel").isVisible()) await page.keyboard.press("Control+j");
  await workbench.runCommand("View: Close All Editors");
  await workbench.runCommand("View: Show Explorer");
  await workbench.openFile(fileName);
  await page.keyboard.press("Control+b");
  await workbench.getCodeLens("Explain").first().waitFor();
  await sleep(5000); // for the workspace index and the comment lenses
  await workbench.getToken(word).click();
  await centerCursorLine();
  await workbench.getToken(word).click();
}

async function showPanel(command, title) {
  await workbench.runCommand(`Namelens: ${command}`);
  await workbench.panel.locator("h1", { hasText: title }).waitFor();
  await workbench.page.mouse.move(0, 0);
}

const SCENES = {
  async explain() {
    await showFile("dark", "Library.java", "process");
    await showPanel("Explain Prediction", "process");
  },
  async why() {
    await showFile("light", "Library.java", "handle");
    await showPanel("Explain Prediction", "handle");
  },
  async "high-contrast"() {
    await showFile("highContrast", "Library.java", "lookup");
    await showPanel("Why Not My Name?", "lookup");
  },
  async compare() {
    await showFile("dark", "Library.java", "handle");
    await showPanel("Compare Models", "handle");
  },
  async workspace() {
    await showFile("dark", "LoanRepository.java", "extracted");
    await showPanel("Explain Prediction", "extracted");
  },
  async check() {
    await showFile("light", "Loan.java", "extend");
    await workbench.runCommand("View: Toggle Problems");
    await workbench.page.locator(".markers-panel", { hasText: "wrong-field" }).waitFor();
    await workbench.page.locator(".markers-panel .monaco-list-row", { hasText: "stale-tag" }).click();
    await workbench.getToken("days").click();
    await workbench.page.keyboard.press("Control+.");
    await workbench.page.locator(".action-widget", { hasText: "weeks" }).waitFor();
  },
  async document() {
    await showFile("light", "Library.java", "handle");
    await workbench.runCommand("Namelens: Document This File");
    await workbench.getPreviewRows().first().getByRole("checkbox").check();
    await workbench.getPreviewRows().first().click();
    await workbench.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await workbench.page.mouse.move(0, 0);
  },
};

try {
  workbench.configure({ "namelens.path": findExecutable("namelens"), "editor.scrollBeyondLastLine": false });
  await workbench.start();
  await workbench.openFile("Library.java");
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENES)) {
    await SCENES[name]();
    await sleep(1000); // for animations
    await workbench.page.screenshot({ path: path.join(REPOSITORY_ROOT, "docs/images", `${name}.png`) });
    await workbench.page.keyboard.press("Escape");
  }
} catch (error) {
  await workbench.saveFailureScreenshot();
  throw error;
} finally {
  await workbench.stop();
}
