"""C++: function extraction and header declarations."""
