"""Captum's scores for the tokens that can be key features."""

from difflib import SequenceMatcher
from unittest.mock import patch

import torch
from captum.attr import IntegratedGradients, Occlusion
from namelens.explain.renderers import VariantRenderer
from namelens.summarizers import Summarizer
from namelens.summarizers.registry import ARCHITECTURES
from namelens.summarizers.serialization import load_network
from namelens.summarizers.tokenization.vocabulary import EOS, START_NAME, UNKNOWN, Vocabulary
from namelens.syntax.method_subtokens import split_with_shapes
from torch import Tensor


def compute_occlusion_scores(
    model: Summarizer, variants: VariantRenderer, label: str
) -> list[float]:
    """Return the drop in the log-probability of `label` when each token is masked."""

    def score_label(masks: Tensor) -> Tensor:
        removed_masks = (
            sum(1 << index for index, is_kept in enumerate(row) if not is_kept)
            for row in masks.tolist()
        )
        texts = list(map(variants.render_remainder, removed_masks))
        return torch.tensor(model.score_names(texts, [[label]] * len(texts)))[:, 0]

    full_mask = torch.ones(1, len(variants.tree.spans))
    return Occlusion(score_label).attribute(full_mask, (1,), perturbations_per_eval=64)[0].tolist()


class GradientAttribution:
    """Integrated Gradients on subtoken embeddings: 50 steps from the unknown token."""

    def __init__(self, model: Summarizer) -> None:
        settings, architecture = model.info.settings, ARCHITECTURES["default"]
        self._network = load_network(model.info).eval().requires_grad_(False)
        self._tokenizer = architecture.create_tokenizer(
            Vocabulary(**settings["vocabulary"]), "name", reads_context=model.info.reads_context
        )

    def __call__(self, method: str, variants: VariantRenderer, label: str) -> list[float]:
        """Return the attribution of `label` to each token of `variants`, the parsed `method`."""
        network, encoding = self._network, self._tokenizer.encode(method, "java")
        source = torch.tensor(encoding.rows).long()[None]
        output = torch.tensor([START_NAME, *self._tokenizer.encode_label(label, encoding), EOS])

        def score_label(embedded: Tensor) -> Tensor:
            batch_size, step_count = len(embedded), len(output) - 1
            with patch.object(network, "embed", lambda _: embedded):
                encoder_output = network.encode(source.expand(batch_size, -1, -1))
            states, copy_logits, _ = network.decode(
                encoder_output, output[:-1].expand(batch_size, -1)
            )
            source_ids = encoder_output.source_ids.repeat_interleave(step_count, 0)
            outputs = states.flatten(0, 1), copy_logits.flatten(0, 1), source_ids
            return (
                -network.compute_losses(*outputs, output[1:].repeat(batch_size))
                .view(batch_size, -1)
                .sum(1)
            )

        token_ids = source[..., 0]
        masked = network.embed(torch.where(token_ids > START_NAME, UNKNOWN, token_ids))
        subtoken_scores = (
            IntegratedGradients(score_label).attribute(network.embed(token_ids), masked)[0].sum(-1)
        )
        # Sum over the subtokens of each token. Operators have no embedding, and get 0.
        subtokens = [
            (token_index, subtoken)
            for token_index, (start, end) in enumerate(variants.tree.spans)
            for subtoken, _ in split_with_shapes(method[start:end])
        ]
        subtoken_ids = self._tokenizer.vocabulary.encode(
            [subtoken for _, subtoken in subtokens], encoding.oov_tokens
        )
        scores = [0.0] * len(variants.tree.spans)
        matcher = SequenceMatcher(None, subtoken_ids, token_ids[0].tolist(), autojunk=False)
        for start, position, size in matcher.get_matching_blocks():
            for offset in range(size):
                scores[subtokens[start + offset][0]] += subtoken_scores[position + offset].item()
        return scores
