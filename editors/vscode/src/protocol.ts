// The server's extensions to LSP: command IDs and payload types.
import type { Position, Range, TextEdit } from "vscode-languageclient";

export const EXPLAIN = "namelens.explain";
export const WHY = "namelens.why";
export const INSERT_COMMENT = "namelens.insertComment";
export const SUGGEST_COMMENT = "namelens.suggestComment";
export const DOCUMENT_FILE = "namelens.documentFile";
export const OPEN_EXAMPLE = "namelens.openExample";
export const RENAME = "namelens.rename";
export const RENAME_OPTIONS = "namelens.renameOptions";
export const COMPARE = "namelens.compare";
export const SUMMARIZE = "namelens.summarize";
export const ASK = "namelens.ask";
export const LIST_SERVER_MODELS = "namelens.listServerModels";
export const ADD_MODEL_SERVER = "namelens.addModelServer";

export type ServerCommandExecutor = <T>(command: string, argument: unknown) => Promise<T>;

export interface ServerStatus {
  state: "absent" | "loading" | "ready" | "failed";
  message: string;
  models?: string[];
  /** The model's name on the model server, if one is selected. */
  serverModel?: string | null;
}

/** One list of text spans per source line. */
export type Excerpt = { text: string; role: "feature" | "region" | "rest" }[][];

export interface Example {
  id: string;
  name: string;
  match: "workspace" | "same-name" | "name-words" | "features-only";
  similarity: number;
  features: string[];
  repository: string;
  licence: string;
  path: string;
  line: number;
  url: string | null;
}

export interface ContextItem {
  kind: "class" | "file" | "supertypes" | "call-site" | "neighbor" | "documented-neighbor";
  /** For a call site, the name of the caller. */
  text: string;
  uri: string;
  /** One-based. */
  line: number;
}

/** The parameters of `namelens/region`, which the server sends while it still searches for the key features. */
export type ExplanationRegion = Pick<Explanation, "uri" | "version" | "name" | "range" | "region">;

export interface Explanation {
  uri: string;
  version: number;
  name: string;
  range: Range;
  task: "name" | "comment";
  prediction: string;
  /** The name that the prediction was contrasted with. `names` is then the pair, and `prediction` the likelier one. */
  against?: string;
  /** One sentence without a final period, with code in backticks. */
  summary: string;
  names: { name: string; probability: number | null }[];
  /** The model's name, for a model server or in a comparison. */
  model?: string;
  status: string;
  meaning: string;
  region: Range[];
  features: { range: Range; text: string }[];
  context: ContextItem[];
  excerpt: Excerpt;
  sufficient: string[];
  remainder: string | null;
  remainderContext: ContextItem[];
  remainderPrediction: string | null;
  notes: string[];
  variants: number;
  examples?: Example[];
}

export interface OpenedExample {
  uri: string;
  range: Range;
  excerpt: Excerpt;
}

export interface Comparison {
  name: string;
  models: (Explanation & { model: string })[];
}

export interface SuggestedComment {
  uri: string;
  version: number;
  name: string;
  /** The complete comment, with delimiters and tags. */
  text: string;
  probability: number;
}

export interface FileComments {
  uri: string;
  version: number;
  comments: { name: string; probability: number; edit: TextEdit }[];
}

export interface RenameOptions {
  uri: string;
  version: number;
  name: string;
  position: Position;
  names: { name: string; probability: number; clash: string | null }[];
}

export interface ServerAnswer {
  uri: string;
  version: number;
  name: string;
  model: string;
  prediction: { name: string; probability: number | null; canRename: boolean } | null;
  /** `text` and `edit` are null if the comment cannot be inserted, as when the function has one. */
  comment: { summary: string; probability: number | null; text: string | null; edit: TextEdit | null } | null;
}
