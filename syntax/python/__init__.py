"""Python: function extraction."""
