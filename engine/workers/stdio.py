"""Reserves standard input and output for a protocol."""

import os
import sys
from typing import BinaryIO


def claim_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Return duplicates of stdin and stdout, and redirect the originals to null and stderr."""
    sys.stdout.flush()
    duplicates = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null_descriptor = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null_descriptor, 0)
    os.close(null_descriptor)
    os.dup2(2, 1)
    return duplicates
