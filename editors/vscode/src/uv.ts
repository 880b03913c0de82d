// Downloads uv, which creates the server's virtual environment and installs Python if needed.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import { getUvArchiveName } from "./platform";
import { getExecutableName, runProcess, type SpawnOptions } from "./process";
import { getSetting } from "./settings";
import { getErrorMessage } from "./format";

const VERSION = "0.14.1";
const TIMEOUT_MS = 10 * 60_000;

/** Returns the path of the pinned uv, downloading it if needed. A uv on PATH may lack the options used here. */
export async function getUv(storageDirectory: string, options: SpawnOptions): Promise<string> {
  const uvDirectory = path.join(storageDirectory, `uv-${VERSION}`);
  const uv = path.join(uvDirectory, getExecutableName("uv"));
  if (existsSync(uv)) return uv;

  const name = getUvArchiveName() ?? "";
  const url = `${getSetting<string>("uvReleases")}/${VERSION}/${name}`;
  options.onLine(`Downloading uv ${VERSION}`);
  const archive = await downloadFile(url, options.signal);
  const checksum = (await downloadFile(`${url}.sha256`, options.signal)).toString().slice(0, 64);
  if (createHash("sha256").update(archive).digest("hex") !== checksum) {
    throw new Error(`the download of ${url} is corrupt: its SHA-256 checksum does not match`);
  }
  const temporaryDirectory = `${uvDirectory}.${process.pid}.partial`;
  await mkdir(temporaryDirectory, { recursive: true });
  try {
    await writeFile(path.join(temporaryDirectory, name), archive);
    const stripArguments = name.endsWith(".zip") ? [] : ["--strip-components=1"];
    await runProcess(getTarPath(), ["-xf", name, ...stripArguments], { ...options, cwd: temporaryDirectory });
    await rm(path.join(temporaryDirectory, name));
    await rm(uvDirectory, { recursive: true, force: true }); // may exist without the executable
    await rename(temporaryDirectory, uvDirectory);
  } finally {
    await rm(temporaryDirectory, { recursive: true, force: true });
  }
  return uv;
}

/** The Windows system tar extracts zip archives; the tar bundled with Git does not. */
function getTarPath(): string {
  const systemRoot = process.env.SystemRoot;
  return process.platform === "win32" && systemRoot ? path.join(systemRoot, "System32", "tar.exe") : "tar";
}

async function downloadFile(url: string, signal: AbortSignal): Promise<Buffer> {
  try {
    const response = await fetch(url, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new Error(`could not download ${url} (${getErrorMessage(cause)})`, { cause: error });
  }
}
