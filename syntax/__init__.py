"""Source text to functions, tokens, trees and doc comments, with their positions."""
