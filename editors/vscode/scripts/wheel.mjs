// Builds the server's wheel into dist/, from where the extension installs it.
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, rmSync } from "node:fs";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");

for (const name of readdirSync("dist").filter((entry) => entry.endsWith(".whl"))) {
  rmSync(`dist/${name}`);
}
// setuptools would include stale files from an earlier build.
rmSync("../../build", { recursive: true, force: true });
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", "../.."], {
  stdio: "inherit",
});
copyFileSync("../../LICENSE", "LICENSE");
