"""A BiLSTM over the subtokens, a gated graph network over all nodes, and a pointer decoder."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..modeling.rnn import AttentionDecoder, BidirectionalLSTM
from ..modeling.seq2seq import (
    DecoderOutput,
    EncoderOutput,
    LayerState,
    Seq2SeqModel,
    compute_gated_copy_logits,
    create_additive_mask,
    create_embedding,
    layer_norm,
)
from ..tokenization.vocabulary import NODE_LABEL_BUCKETS, PAD

_EDGE_TYPE_COUNT = 4
_PROPAGATION_STEPS = 4


@dataclass(frozen=True)
class SequenceGnnConfig:
    vocabulary: int
    width: int = 160


class _GatedGraphLayer(nn.Module):
    """One message-passing step: aggregation by edge type and direction, then a GRU update."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.messages = nn.Linear(2 * _EDGE_TYPE_COUNT * width, width, bias=False)
        self.from_message = nn.Linear(width, 3 * width)
        self.from_state = nn.Linear(width, 3 * width, bias=False)

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        messages = self.messages((adjacency @ nodes).view(*nodes.shape[:2], -1))
        reset, update, candidate = self.from_message(messages).chunk(3, -1)
        state_reset, state_update, state_candidate = self.from_state(nodes).chunk(3, -1)
        candidate = (candidate + (reset + state_reset).sigmoid() * state_candidate).tanh()
        return candidate + (update + state_update + 1).sigmoid() * (nodes - candidate)


def build_adjacency_matrix(edges: Tensor) -> Tensor:
    """Return the [B, S * 2 * types, S] matrix that averages each node's neighbors.

    `edges` is [B, S, types]: the target node of each edge type, or 0 for no edge.
    """
    node_indices = torch.arange(edges.shape[1], device=edges.device)
    outgoing = (edges[..., None] == node_indices) & (node_indices > 0)
    incoming = outgoing.permute(0, 3, 2, 1)
    return torch.cat((outgoing, incoming / incoming.sum(-1, keepdim=True).clamp(min=1)), 2).flatten(
        1, 2
    )


class SequenceGnn(Seq2SeqModel):
    source_columns = 3 + _EDGE_TYPE_COUNT
    max_batch_tokens = 2048
    has_copy_mechanism = has_copy_gate = True

    def __init__(self, config: SequenceGnnConfig) -> None:
        width = config.width
        super().__init__(config, width)
        self.labels = create_embedding(NODE_LABEL_BUCKETS, width, 0.02)
        self.shapes = create_embedding(17, width, 0.02)
        self.sequence = BidirectionalLSTM(width, width // 2)
        self.round = _GatedGraphLayer(width)
        self.readout = nn.Linear(width, 2 * width)
        self.decoder = AttentionDecoder(width, width, dropout=0.05)
        self.writer = nn.Linear(width, width, bias=False)
        self.pointer = nn.Linear(width, width + 1)

    def get_compilable_layers(self) -> list[nn.Module]:
        return [self.round]

    def encode(self, source: Tensor) -> EncoderOutput:
        source_ids, labels, shapes = source[..., :3].unbind(-1)
        nodes = layer_norm(
            self.embed(source_ids)
            + functional.embedding(labels, self.labels)
            + functional.embedding(shapes, self.shapes)
        )
        is_subtoken = shapes > 0
        lengths = is_subtoken.sum(1)
        lstm_states = torch.cat(self.sequence(nodes[:, : lengths.max()], lengths), -1)
        lstm_states = functional.pad(lstm_states, (0, 0, 0, nodes.shape[1] - lstm_states.shape[1]))
        nodes = initial_nodes = 0.5 * nodes + lstm_states * is_subtoken[..., None]
        adjacency = build_adjacency_matrix(source[..., 3:])
        for _ in range(_PROPAGATION_STEPS):
            nodes = self.round(nodes, adjacency)
        nodes = layer_norm(nodes + 0.5 * initial_nodes)
        is_node = (source_ids != PAD)[:, None]
        weights, values = self.readout(nodes).chunk(2, -1)
        graph_state = ((is_node / is_node.sum(-1, keepdim=True)) @ (weights.sigmoid() * values))[
            :, 0
        ]
        return EncoderOutput(
            source_ids, nodes, create_additive_mask(is_node), [(graph_state.tanh(), graph_state)]
        )

    def decode(
        self,
        encoder_output: EncoderOutput,
        decoder_ids: Tensor,
        past: list[LayerState] | None = None,
    ) -> DecoderOutput:
        states, new_past = self.decoder(layer_norm(self.embed(decoder_ids)), encoder_output, past)
        pointers, gate = self.pointer(states).split((self.config.width, 1), -1)
        scores = pointers @ encoder_output.states.transpose(1, 2) * self.config.width**-0.25
        return (
            self.writer(states).view(*decoder_ids.shape, -1),
            compute_gated_copy_logits(scores, gate, encoder_output).view(*decoder_ids.shape, -1),
            new_past,
        )


CONFIG_CLASS = SequenceGnnConfig
MODEL_CLASS = SequenceGnn
