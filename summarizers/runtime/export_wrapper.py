"""The inputs and outputs of a network's graphs, as flat lists of tensors."""

from collections.abc import Sequence
from itertools import chain

from torch import Tensor, nn

from ..modeling.seq2seq import EncoderOutput, LayerState, Seq2SeqModel
from .base import GraphName


class ExportWrapper(nn.Module):
    """Exposes one graph of `network` as a module whose input and output are flat tensor lists."""

    def __init__(self, network: Seq2SeqModel, graph_name: GraphName) -> None:
        super().__init__()
        self.network, self._graph_name = network, graph_name

    def forward(self, *tensors: Tensor) -> list[Tensor]:
        return getattr(self, self._graph_name)(*tensors)

    def encode(self, source: Tensor) -> list[Tensor]:
        source_ids, states, padding_mask, layers = self.network.encode(source)
        return [source_ids, states, padding_mask, *chain(*layers)]

    def decode(
        self,
        decoder_ids: Tensor,
        source_ids: Tensor,
        states: Tensor,
        padding_mask: Tensor,
        *layer_tensors: Tensor,
    ) -> list[Tensor]:
        """`layer_tensors` is the rest of `encode`'s output, then any decoder cache."""
        encoder_count, layer_states = (
            self.network.encoder_state_count,
            _to_layer_states(layer_tensors),
        )
        encoder_output = EncoderOutput(
            source_ids, states, padding_mask, layer_states[:encoder_count]
        )
        states, copy_logits, past = self.network.decode(
            encoder_output, decoder_ids, layer_states[encoder_count:] or None
        )
        return [states, copy_logits, *chain(*past)]

    def probabilities(self, *tensors: Tensor) -> list[Tensor]:
        return [self.network.compute_probabilities(*tensors)]


def _to_layer_states(tensors: Sequence[Tensor]) -> list[LayerState]:
    return list(zip(tensors[::2], tensors[1::2], strict=True))
