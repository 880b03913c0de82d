// A uv substitute that records its calls and creates empty files in place of packages.
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";

const args = process.argv.slice(2);
const { STUB_CALL_LOG, STUB_INSTALL_ERROR, HTTP_PROXY, HTTPS_PROXY, https_proxy, NO_PROXY } = process.env;
const pythonArgument = args[args.indexOf("--python") + 1];

function exitWithError(message) {
  console.error(message);
  process.exit(2);
}

appendFileSync(STUB_CALL_LOG, `${JSON.stringify({ args, env: { HTTP_PROXY, HTTPS_PROXY, https_proxy, NO_PROXY } })}\n`);
if (args[0] === "venv") {
  const venvDirectory = args.at(-1);
  if (existsSync(venvDirectory) && !existsSync(path.join(venvDirectory, "pyvenv.cfg"))) {
    exitWithError("error: the directory exists and is not a virtual environment");
  }
  mkdirSync(path.join(venvDirectory, "bin"), { recursive: true });
  writeFileSync(path.join(venvDirectory, "bin/python"), "");
  writeFileSync(path.join(venvDirectory, "pyvenv.cfg"), `version_info = ${pythonArgument}.0\n`);
} else {
  writeFileSync(path.join(path.dirname(pythonArgument), "namelens"), "");
  if (STUB_INSTALL_ERROR) exitWithError(STUB_INSTALL_ERROR);
}
