const vscode = acquireVsCodeApi();

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  vscode.setState({ focus: button.dataset.example && button.id });
  vscode.postMessage({ ...button.dataset });
});

// Expanding an example re-renders the page, so restore the keyboard focus.
const { focus } = vscode.getState() ?? {};
if (focus && document.hasFocus()) document.getElementById(focus)?.focus();
document.querySelector("li .side-by-side")?.scrollIntoView({ block: "nearest" });
