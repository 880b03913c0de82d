// Renders the side panel's HTML for several models' predictions on one method.
import { html, type Html } from "./html";
import { CONTEXT_LABELS, renderExcerpt } from "./panelContent";
import type { Comparison, Explanation } from "./protocol";
import { getBasename, formatPercent } from "./format";

export function renderComparison({ name, models }: Comparison): Html {
  const rows = models.map(
    ({ model, prediction, names, features, context }) => html`
      <tr>
        <th scope="row">${getBasename(model)}</th>
        <td><code class="label">${prediction}</code></td>
        <td>${formatPercent(names[0]?.probability ?? null)}</td>
        <td class="features">${renderFeatureTexts(features, context)}</td>
      </tr>`,
  );
  const cards = models.map(
    (result) => html`
      <figure>
        <figcaption>
          <strong>${getBasename(result.model)}</strong>: <code class="label">${result.prediction}</code>
          <span title="${result.meaning}">(${result.status})</span>
        </figcaption>
        ${renderExcerpt(result.excerpt)}
      </figure>`,
  );
  return html`
    <h1>Predictions for <code>${name}</code></h1>
    <table class="models">
      <tr class="note"><th>Model</th><th>Prediction</th><th></th><th>Key features</th></tr>
      ${rows}
    </table>
    <div class="side-by-side">${cards}</div>
    <p class="note">Only a model that reads context gets the class, the call sites and the neighbors.</p>`;
}

function renderFeatureTexts(features: Explanation["features"], context: Explanation["context"]): Html[] | string {
  const texts = [...features.map(({ text }) => text), ...context.map(({ kind, text }) => `${CONTEXT_LABELS[kind].toLowerCase()} ${text}`)];
  return texts.length ? texts.map((text) => html`<mark>${text}</mark> `) : "none";
}
