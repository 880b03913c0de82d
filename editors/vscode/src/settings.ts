import * as vscode from "vscode";

// VS Code ignores an untrusted workspace's values for the restricted settings.
export function getSetting<T>(name: string): T {
  return vscode.workspace.getConfiguration("namelens").get(name) as T;
}

/** Writes `value` to the scope (workspace or user) that defines the effective value of `name`. */
export async function updateSetting(name: string, value: unknown): Promise<void> {
  const settings = vscode.workspace.getConfiguration("namelens");
  const isInWorkspace =
    vscode.workspace.isTrusted && settings.inspect(name)?.workspaceValue !== undefined;
  await settings.update(name, value, !isInWorkspace);
}

export function getEnabledLanguages(): string[] {
  return ["java", ...["python", "cpp"].filter((language) => getSetting<boolean>(language))];
}

export function getServerSettings(): Record<string, unknown> {
  const lenses = ["nameLens", "commentLens", "explainLens", "whyLens"];
  const names = ["model", "threshold", "quiet", "clones", "workspace", "misleadingNames", "completions", ...lenses];
  return Object.fromEntries(names.map((name) => [name, getSetting(name)]));
}

/** Returns `http.proxy` and `http.noProxy` as environment variables for a child process. */
export function getProxyVariables(): Record<string, string> {
  const settings = vscode.workspace.getConfiguration("http");
  if (settings.get("proxySupport") === "off") return {};
  const proxy = settings.get<string>("proxy")?.trim();
  const noProxy = settings.get<string[]>("noProxy")?.map((host) => host.replace(/^\*\./, ".")).join(",");
  return {
    // Both spellings are set, so that an inherited variable cannot override the setting.
    ...(proxy && { HTTP_PROXY: proxy, HTTPS_PROXY: proxy, http_proxy: proxy, https_proxy: proxy }),
    ...(noProxy && { NO_PROXY: noProxy, no_proxy: noProxy }),
  };
}
