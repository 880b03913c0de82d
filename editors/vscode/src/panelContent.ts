// Renders the side panel's HTML for one explanation.
import { formatPercent, getBasename } from "./format";
import { html, type Html } from "./html";
import type { ContextItem, Example, Excerpt, Explanation, OpenedExample } from "./protocol";

export interface ExpandedExample {
  example: Example;
  /** The loaded source, or a progress or error message to show instead. */
  source: OpenedExample | string;
}

const MATCH_DESCRIPTIONS: Record<Example["match"], string> = {
  workspace: "in this workspace",
  "same-name": "named like the prediction",
  "name-words": "named like part of the prediction",
  "features-only": "similar key features only",
};

export const CONTEXT_LABELS: Record<ContextItem["kind"], string> = {
  class: "Class",
  file: "File",
  supertypes: "Supertypes",
  "call-site": "Call site in",
  neighbor: "Neighbor",
  "documented-neighbor": "Documented neighbor",
};

const MASKED_TOKEN = html`<span class="masked" title="A masked token: the model did not see it">□</span>`;
const MASKED_NAME = html`<span class="masked" title="The method's name: the model did not see it">METHOD_NAME</span>`;
/** Matches a literal or identifier as a whole, so that `oov` inside one is not taken for a mask token. */
const TOKEN_PATTERN = /("""(?:\\[^]|[^\\])*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\p{ID_Continue}$]+)/u;

export function renderExplanation(explanation: Explanation, expanded: ExpandedExample | undefined): Html {
  const { summary, examples, notes } = explanation;
  return html`
    <h1>${renderTitle(explanation)}</h1>
    <p class="summary">${renderCodeSpans(summary)}.</p>
    ${explanation.model && html`<p class="note">Predicted by ${explanation.model}.</p>`}
    ${notes.map((note) => html`<p class="note">${renderCodeSpans(note)}</p>`)}
    ${renderFeatures(explanation)}
    ${examples && renderExamples(explanation, examples, expanded)}
    ${renderProbabilities(explanation)}
    ${renderEvidence(explanation)}`;
}

function renderTitle(explanation: Explanation): Html {
  const { name, prediction, task, against, names } = explanation;
  const label = renderLabel(explanation, prediction);
  if (against) return html`${label} versus <code>${names[1]?.name}</code>`;
  const confidence = names[0] && html`<span class="note" title="Confidence">${formatPercent(names[0].probability)}</span>`;
  return html`<code>${name}</code> ${task === "name" ? "is predicted as" : "is summarized as"} ${label} ${confidence}`;
}

function renderLabel({ task }: Explanation, text: string): Html {
  return task === "name" ? html`<code class="label">${text}</code>` : html`<q class="label">${text}</q>`;
}

/** Renders each part of `text` that is enclosed in backticks as code, and interprets no other markup. */
function renderCodeSpans(text: string): (Html | string)[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

function renderFeatures({ features, context }: Explanation): Html | false {
  const tokenButtons = features.map(
    ({ text }, index) =>
      html`<button class="feature" id="feature-${index}" data-feature="${index}" title="Show in the editor">${text}</button> `,
  );
  const contextItems = context.map(
    ({ kind, text, uri, line }, index) => html`
      <li>
        ${CONTEXT_LABELS[kind]} <mark>${text}</mark>
        <button class="link location" data-context="${index}" title="Go to this line">${getBasename(decodeURIComponent(uri))}:${line}</button>
      </li>`,
  );
  return (
    features.length + context.length > 0 &&
    html`<section>
      <h2>Key features</h2>
      ${features.length > 0 && html`<p class="features">${tokenButtons}</p>`}
      ${context.length > 0 && html`<ul class="context">${contextItems}</ul>`}
    </section>`
  );
}

function renderProbabilities({ names, task, against }: Explanation): Html | false {
  if (names.some(({ probability }) => probability === null)) return false;
  const rows = names.map(
    ({ name, probability }) => html`
      <tr>
        <th scope="row"><code>${name}</code></th>
        <td class="bar"><progress value="${probability}" aria-label="${name}"></progress></td>
        <td>${formatPercent(probability)}</td>
      </tr>`,
  );
  return task === "name" && html`<section><h2>${against ? "Probabilities" : "Top predictions"}</h2><table>${rows}</table></section>`;
}

/** Renders the variants that prove sufficiency and necessity. A `prior` has no remainder, and nothing to prove. */
function renderEvidence(explanation: Explanation): Html | false {
  const { prediction, task, against, sufficient, remainder, remainderPrediction, status, meaning, variants } = explanation;
  const [sufficientVariant, ...proxies] = sufficient;
  const outcome = against ? "Preference" : "Prediction";
  if (remainder === null) return false;
  return html`
    <section>
      <h2>${outcome} with only the key features: ${renderLabel(explanation, prediction)}</h2>
      <pre tabindex="0" class="sufficient">${renderVariant(sufficientVariant ?? "")}</pre>
      ${renderVariantContext(explanation.context)}
      <p class="note">${MASKED_TOKEN} is a masked token${task === "name" && html`; ${MASKED_NAME} is the method's name, which the model never sees`}.</p>
      ${proxies.length > 0 &&
      html`<details>
        <summary>Same result with the fragments in other wrappers</summary>
        ${proxies.map((proxy) => html`<pre tabindex="0">${renderVariant(proxy)}</pre>`)}
      </details>`}
    </section>
    <section>
      <h2>${outcome} without the key features: ${renderLabel(explanation, remainderPrediction ?? "")}</h2>
      <pre tabindex="0" class="remainder">${renderVariant(remainder)}</pre>
      ${renderVariantContext(explanation.remainderContext)}
    </section>
    <p class="note"><strong>${status}</strong>: ${meaning}. Variants evaluated: ${variants}.</p>`;
}

/** Lists the context items that the model received with a variant. */
function renderVariantContext(items: ContextItem[]): Html | false {
  const descriptions = [...new Set(items.map((item) => item.kind))].map((kind, index) => {
    const texts = items.filter((item) => item.kind === kind).map((item) => item.text);
    return html`${index > 0 && "; "}${CONTEXT_LABELS[kind].toLowerCase()} <code>${texts.join(", ")}</code>`;
  });
  return items.length > 0 && html`<p class="note">Context: ${descriptions}.</p>`;
}

/** Renders the source of a variant, with a placeholder for each mask token. A Python f-string can contain some. */
function renderVariant(source: string): (Html | string)[] {
  return source
    .split(TOKEN_PATTERN)
    .flatMap((token, index, tokens) => (tokens[index - 1] === "" && /^(?:r?f|fr)$/i.test(tokens[index - 2] ?? "") ? token.split(/(\w+)/) : token))
    .map((token) => (token === "oov" ? MASKED_TOKEN : token === "METHOD_NAME" ? MASKED_NAME : token));
}

/** Omits the workspace examples that are already listed among the key features. */
function renderExamples(explanation: Explanation, examples: Example[], expanded: ExpandedExample | undefined): Html {
  const workspaceItems: Html[] = [];
  const trainingItems: Html[] = [];
  for (const [index, example] of examples.entries()) {
    const isExpanded = example === expanded?.example;
    const isInWorkspace = example.match === "workspace";
    if (isInWorkspace && explanation.context.some((item) => isSameMethod(item, example))) continue;
    (isInWorkspace ? workspaceItems : trainingItems).push(html`
      <li>
        ${isInWorkspace ? renderWorkspaceExample(example, index) : renderTrainingExample(example, index, isExpanded)}
        ${isExpanded && renderSideBySide(explanation, expanded)}
      </li>`);
  }
  return html`
    ${workspaceItems.length > 0 && html`<section><h2>Similar methods in this workspace</h2><ol>${workspaceItems}</ol></section>`}
    ${trainingItems.length > 0
      ? html`<section><h2>Similar training methods</h2><ol>${trainingItems}</ol></section>`
      : html`<p class="note">No similar training method was found.</p>`}`;
}

function isSameMethod({ text, uri, line }: ContextItem, example: Example): boolean {
  return text === example.name && line === example.line && decodeURIComponent(uri).endsWith(`/${example.path}`);
}

function renderWorkspaceExample({ name, path, line, similarity }: Example, index: number): Html {
  return html`
    <code>${name}</code>
    <button class="link location" data-neighbor="${index}" title="Go to this method">${getBasename(path)}:${line}</button>
    <span class="note">similarity ${similarity.toFixed(2)}</span>`;
}

function renderTrainingExample(example: Example, index: number, isExpanded: boolean): Html {
  const { name, url, repository, path, match, similarity, licence, features } = example;
  const details = [MATCH_DESCRIPTIONS[match], `similarity ${similarity.toFixed(2)}`, licence];
  return html`
    <button class="link" id="example-${index}" data-example="${index}" aria-expanded="${String(isExpanded)}"
      title="Show its source, downloading the file if no clone has it"><code>${name}</code></button>
    in ${url ? html`<a href="${url}">${repository}</a>` : repository}
    <span class="note">${getBasename(path)}</span>
    <div class="details">
      <span class="features">${[...new Set(features)].map((text) => html`<code>${text}</code> `)}</span>
      <span class="note">${details.filter(Boolean).join(" · ")}</span>
    </div>`;
}

function renderSideBySide(explanation: Explanation, { example, source }: ExpandedExample): Html {
  if (typeof source === "string") return html`<p role="status" class="status-message">${source}</p>`;
  return html`
    <div class="side-by-side">
      <figure><figcaption>Your method</figcaption>${renderExcerpt(explanation.excerpt)}</figure>
      <figure class="example">
        <figcaption>The example, from line ${example.line}</figcaption>
        ${renderExcerpt(source.excerpt)}
      </figure>
    </div>`;
}

export function renderExcerpt(lines: Excerpt): Html {
  const renderedLines = lines.map((runs) => [
    runs.map(({ text, role }) => (role === "feature" ? html`<mark>${text}</mark>` : text)),
    "\n",
  ]);
  return html`<pre tabindex="0">${renderedLines}</pre>`;
}
