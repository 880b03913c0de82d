"""LSTM encoder and decoder layers."""

import torch
from torch import Tensor, nn

from .seq2seq import EncoderOutput, LayerState, layer_norm, repeat_for_beams


class BidirectionalLSTM(nn.Module):
    """A bidirectional LSTM whose outputs do not depend on padding."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(input_size, hidden_size, batch_first=True)
        self.backwards = nn.LSTM(input_size, hidden_size, batch_first=True)

    def forward(self, x: Tensor, lengths: Tensor) -> LayerState:
        """Return the forward and the backward states [B, S, H], both in the order of `x`."""
        reversed_positions = (
            lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)
        ) % x.shape[1]
        rows = (
            reversed_positions + torch.arange(x.shape[0], device=x.device)[:, None] * x.shape[1]
        ).flatten()

        def reverse(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, rows).view_as(sequence)

        return self.forwards(x)[0].float(), reverse(self.backwards(reverse(x))[0]).float()


def run_lstm_steps(
    lstm: nn.LSTM, inputs: Tensor, encoder_output: EncoderOutput, past: list[LayerState] | None
) -> tuple[Tensor, list[LayerState]]:
    """Run `lstm` on `inputs` [B * beams, T, D], and return its outputs and final state.

    It starts from `past`, or from the encoder's state if `past` is None or empty.
    """
    initial_state = [
        select_last_state(
            repeat_for_beams(tensor, inputs.shape[0]), past[0][index] if past else None
        )
        for index, tensor in enumerate(encoder_output.layers[0])
    ]
    outputs, (state, cell) = lstm(inputs, initial_state)
    return outputs.float(), [(to_past_state(state), to_past_state(cell))]


def select_last_state(initial_state: Tensor, past_states: Tensor | None) -> Tensor:
    """Return the last of `initial_state` [N, H] and `past_states` [N, 1, steps, H], as [1, N, H].

    An exported graph has no optional input, so its first step gets `past_states` with 0 steps.
    """
    if past_states is not None:
        initial_state = torch.cat((initial_state[:, None], past_states[:, 0]), 1)[:, -1]
    return initial_state[None].float().contiguous()


def to_past_state(final_state: Tensor) -> Tensor:
    """Convert `final_state` [1, N, H] to the layout of a key-value cache, [N, 1, 1, H]."""
    return final_state[0, :, None, None]


class AttentionDecoder(nn.Module):
    """An LSTM with Luong attention over the encoder states."""

    def __init__(self, input_size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(input_size, width, batch_first=True)
        self.query = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, inputs: Tensor, encoder_output: EncoderOutput, past: list[LayerState] | None
    ) -> tuple[Tensor, list[LayerState]]:
        """Return states [B, beams * T, D] and the LSTM state. Beams share the encoder states."""
        states, new_past = run_lstm_steps(self.lstm, inputs, encoder_output, past)
        states = layer_norm(states).reshape(encoder_output.states.shape[0], -1, states.shape[-1])
        scores = (
            self.query(states) @ encoder_output.states.transpose(1, 2) * states.shape[-1] ** -0.5
        )
        context = (scores + encoder_output.padding_mask).softmax(-1) @ encoder_output.states
        combined = self.combine(self.dropout(torch.cat((states, context), -1)))
        # Layer normalization replaces Luong's tanh, which saturates on frequent tokens.
        return layer_norm(combined), new_past
