"""code2seq (Alon et al., 2019): an LSTM decoder that attends to paths."""
