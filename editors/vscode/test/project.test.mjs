// Workspace index, misleading names, renames and completions, in a project that must still compile.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, before } from "node:test";
import { packageJavaServer } from "./javaServer.mjs";
import { waitUntil, findExecutable, useStubModel, Workbench } from "./workbench.mjs";

const FILES = {
  "Box.java": `public class Box {
    int height, depth;

    public int getWidth() { return height; }

    private static void extracted(int[] array, int i, int j) {
        int temp = array[i];
        array[i] = array[j];
        array[j] = temp;
    }

    static void flip(int[] pair) { extracted(pair, 0, 1); }
}
`,
  "Job.java": `public interface Job {
    java.util.List<String> steps = new java.util.ArrayList<>();

    default void go() { steps.clear(); }
}
`,
  "Night.java": `import java.util.function.Consumer;

class Night implements Job {
    Consumer<Job> starter = Job::go;

    @Override public void go() { Job.super.go(); }
}
`,
  "Zoo.java": `class Zoo {
    java.util.Map<String, Long> tally;

    long draft(String keeper) { return tally.merge(keeper, 1L, Long::sum); }

    java.util.Map<String, Long> totals() { return tally; }
}
`,
};
const makeNeighborClass = (name) => `class ${name} {
    java.util.Map<String, Long> tally;

    long notchUp(String keeper) { return tally.merge(keeper, 1L, Long::sum); }

    java.util.Map<String, Long> getTally() { return tally; }
}
`;
const workbench = new Workbench(FILES);
const getPath = (name) => path.join(workbench.workspaceDirectory, name);
let page;

before(async () => {
  useStubModel();
  workbench.configure({ "namelens.path": findExecutable("namelens"), "editor.scrollBeyondLastLine": false });
  await workbench.start({ extensions: [packageJavaServer(workbench.home)] });
  page = workbench.page;
});

after(() => workbench.stop());

async function selectName(name) {
  await page.locator(".quick-input-list .monaco-list-row", { hasText: new RegExp(`^${name}[^a-zA-Z]`) }).click();
}

async function saveAndCompile() {
  await workbench.saveAll();
  const sources = readdirSync(workbench.workspaceDirectory).filter((name) => name.endsWith(".java"));
  execFileSync(findExecutable("javac"), ["-d", path.join(workbench.home, "classes"), ...sources.map(getPath)]);
}

workbench.addStep("new files on disk are indexed for the code lens, and the panel links to them", async () => {
  await workbench.openFile("Zoo.java");
  await workbench.getCodeLens("Explain").first().waitFor();
  assert.equal(await workbench.getCodeLens("notchUp").count(), 0);
  for (const name of ["Aviary", "Farm"]) writeFileSync(getPath(`${name}.java`), makeNeighborClass(name));
  await workbench.getCodeLens("notchUp").waitFor();
  // `notchUp` is a key feature of its prediction; `getTally` is only an example.
  for (const [lensIndex, selector, name] of [[0, "[data-context]", "notchUp"], [1, "[data-neighbor]", "getTally"]]) {
    await workbench.getCodeLens("Explain").nth(lensIndex).click();
    await workbench.panel.locator("h1", { hasText: name }).waitFor();
    const link = workbench.panel.locator(selector).first();
    const [fileName] = (await link.textContent()).split(":");
    await link.click();
    await page.locator(".tab.active", { hasText: fileName }).waitFor();
    await page.locator(".statusbar-item", { hasText: `(${name.length} selected)` }).waitFor();
    await workbench.openFile("Zoo.java");
  }
  await workbench.runCommand("View: Close All Editors");
});

workbench.addStep("a misleading name gets a diagnostic; the built-in rename rejects a public method", async () => {
  await workbench.openFile("Box.java");
  await page.locator(".squiggly-info").first().waitFor({ state: "attached" });
  await workbench.getCodeLens("Better name? getHeight").click();
  await selectName("getHeight");
  await workbench.getNotification("getWidth is not private").waitFor();
  await workbench.runCommand("Notifications: Clear All Notifications");
});

workbench.addStep("Keep this name adds the method to the ignore file", async () => {
  await workbench.applyQuickFix("getWidth", "Keep this name");
  await waitUntil("the ignore file", () => existsSync(getPath(".namelensignore")) && workbench.readSavedFile(".namelensignore"));
  assert.match(workbench.readSavedFile(".namelensignore"), /^Box\.java#Box\.getWidth$/m);
  await workbench.getCodeLens("predicted getHeight").waitFor();
});

workbench.addStep("a placeholder has a quick fix, and the built-in rename updates every reference", async () => {
  await workbench.applyQuickFix("extracted", "Rename to swap");
  await waitUntil("the rename", async () => (await workbench.getToken("extracted").count()) === 0);
  await saveAndCompile();
  assert.equal(workbench.readSavedFile("Box.java"), FILES["Box.java"].replaceAll("extracted", "swap"));
});

workbench.addStep("the summary is completed after /**", async () => {
  await workbench.getToken("depth").click();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.type("    /**", { delay: 50 });
  await page.locator(".suggest-widget .monaco-list-row", { hasText: "namelens" }).waitFor();
  await page.keyboard.press("Tab");
  await saveAndCompile();
  assert.match(workbench.readSavedFile("Box.java"), /\/\*\* [A-Z].*\. \*\/\n {4}public int getWidth/);
});

workbench.addStep("with jdtls, a rename updates every file", async () => {
  await workbench.openFile("Job.java");
  await workbench.runCommand("Start jdtls");
  await page.locator(".statusbar-item", { hasText: "jdtls is ready" }).waitFor();
  await workbench.getToken(/^go$/).click();
  await workbench.runCommand("Namelens: Choose a Suggested Name");
  await selectName("clear");
  await waitUntil("the rename", async () => (await workbench.getToken(/^go$/).count()) === 0);
  await waitUntil("both files", async () => workbench.readSavedFile("Night.java").includes("clear") || (await page.locator(".tab.dirty").count()) === 2);
  await saveAndCompile();
  for (const name of ["Job.java", "Night.java"]) {
    assert.equal(workbench.readSavedFile(name), FILES[name].replace(/\bgo\b/g, "clear"));
  }
});
