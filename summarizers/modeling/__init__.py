"""The torch base class and layers shared by the architectures."""
