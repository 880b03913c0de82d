// Finds and runs child processes.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import * as path from "node:path";

const MAX_MESSAGE_LENGTH = 300;

export function getExecutableName(name: string): string {
  return process.platform === "win32" ? `${name}.exe` : name;
}

export function findOnPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((directory) => path.isAbsolute(directory)) // a relative entry would resolve against the workspace
    .map((directory) => path.join(directory, getExecutableName(name)))
    .find((candidate) => existsSync(candidate));
}

export interface SpawnOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onLine: (line: string) => void;
}

/** A nonzero exit. `message` is `errorOutput` truncated to fit a notification. */
export class ProcessError extends Error {
  constructor(readonly errorOutput: string) {
    super(errorOutput.slice(0, MAX_MESSAGE_LENGTH));
  }
}

/** Runs `program` and resolves with its stdout. Rejects with a ProcessError on a nonzero exit. */
export function runProcess(program: string, args: string[], options: SpawnOptions): Promise<string> {
  return new Promise((resolve, reject) => {
    const { cwd, env, signal, onLine } = options;
    const child = spawn(program, args, { cwd, env, signal, windowsHide: true });
    const lines: string[] = [];
    let stdout = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        if (stream === child.stdout) stdout += text;
        for (const line of text.split("\n").map((rawLine) => rawLine.trim()).filter(Boolean)) {
          lines.push(line);
          onLine(line);
        }
      });
    }
    child.on("error", reject);
    child.on("close", (exitCode) => {
      const errorIndex = lines.findIndex((line) => /^(error|×)/.test(line));
      const errorOutput = lines.slice(errorIndex < 0 ? -2 : errorIndex).join(" ");
      if (exitCode === 0) resolve(stdout);
      else reject(new ProcessError(errorOutput || `${path.basename(program)} exited with code ${exitCode}`));
    });
  });
}
