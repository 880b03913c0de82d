"""code2vec (Alon et al., 2019): attention over path contexts, and a softmax over whole names."""
