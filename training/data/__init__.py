"""The vocabulary and the tokenized dataset that one architecture trains on."""
