"""The FAISS index of training methods, searched by key features."""
