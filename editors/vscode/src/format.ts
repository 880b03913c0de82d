// Formats values for notifications, quick picks and the panel.

/** Breaks Markdown link syntax in `text`, because notifications render [text](command:x) as a link. */
export function escapeLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function getErrorMessage(error: unknown): string {
  return escapeLinks(error instanceof Error ? error.message : String(error));
}

/** Escapes the `$(icon)` syntax of quick pick labels. */
export function escapeIcons(text: string): string {
  return text.replace(/\$\((?=[\w~-]+\))/g, "\\$&");
}

/** Returns an empty string for null, which a model server without log-probabilities gives. */
export function formatPercent(probability: number | null): string {
  if (probability === null) return "";
  return probability < 0.005 ? "<1%" : `${Math.min(99, Math.round(100 * probability))}%`;
}

export function getBasename(path: string): string {
  return path.split(/[\\/]/).pop() ?? path;
}
