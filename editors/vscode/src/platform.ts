// The platforms for which the server's dependencies have wheels.
import { existsSync } from "node:fs";

const UV_TARGETS: Record<string, string | undefined> = {
  "linux-x64": "x86_64-unknown-linux-gnu.tar.gz",
  "linux-arm64": "aarch64-unknown-linux-gnu.tar.gz",
  "darwin-arm64": "aarch64-apple-darwin.tar.gz",
  "win32-x64": "x86_64-pc-windows-msvc.zip",
};

export function getPlatformName(): string {
  const isAlpine = process.platform === "linux" && existsSync("/etc/alpine-release");
  return `${isAlpine ? "alpine" : process.platform}-${process.arch}`;
}

/** Returns uv's release archive name, or undefined on a platform without an ONNX Runtime wheel, such as an Intel Mac. */
export function getUvArchiveName(): string | undefined {
  const target = UV_TARGETS[getPlatformName()];
  return target && `uv-${target}`;
}
