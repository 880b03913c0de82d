"""The location of cached files."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path


def get_cache_directory(kind: str, key: str) -> Path:
    """Return the directory for `key`. Its digest keeps the path short and inside the cache."""
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=10).hexdigest()
    return Path(os.environ.get("NAMELENS_CACHE") or user_cache_path("namelens")) / kind / digest
