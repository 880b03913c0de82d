"""Decodes source files, and saves them with their original encoding and byte order mark."""

import logging
import os
import re
import tokenize
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .atomic_write import rewrite_file
from .errors import InputError
from .file_dependencies import record_dependency

MAX_FILE_CHARACTERS = 10_000_000
FILE_TOO_LONG_MESSAGE = f"the file is longer than {MAX_FILE_CHARACTERS:,} characters"


_MAX_BYTES = 4 * (MAX_FILE_CHARACTERS + 1)  # in any encoding, with its byte order mark
_ASCII_RUN = re.compile(r"[\0-\x7f]+")
# In Shift JIS, GBK and Big5, the second byte of a character can be that of a backslash.
_AMBIGUOUS_ESCAPE = re.compile(r"""[^\0-\x7f]\\+["'\r\n]""")

UNKNOWN_ENCODING = "the file is not UTF-8 and declares no encoding; save it as UTF-8"

logging.getLogger("bs4.dammit").disabled = True  # `read_source` reports decoding errors


@dataclass(frozen=True)
class SourceFile:
    text: str
    encoding: str
    bom: bytes
    is_encoding_guessed: bool = False
    """If true, the non-ASCII characters of `text` may be misdecoded."""

    def depends_on_guess(self, fragment: str) -> bool:
        """Whether `fragment`, or its position in the syntax, could differ in the true encoding."""
        return self.is_encoding_guessed and not (fragment.isascii() and self._has_certain_syntax)

    @cached_property
    def _has_certain_syntax(self) -> bool:
        return _AMBIGUOUS_ESCAPE.search(self.text) is None

    def encode_text(self, path: Path, text: str) -> bytes:
        """Encode the edited `text`. With a guessed encoding, only ASCII may differ."""
        if self.is_encoding_guessed and _ASCII_RUN.sub("", text) != _ASCII_RUN.sub("", self.text):
            raise InputError(f"{path}: cannot write non-ASCII text: {UNKNOWN_ENCODING}")
        try:
            return self.bom + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise InputError(
                f"{path}: the new text does not fit {self.encoding}, "
                f"which cannot encode {error.object[error.start]!r}"
            ) from error

    def save(self, path: Path, text: str) -> None:
        # Replacing a file needs write permission on its directory only.
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise InputError(f"{path}: the file is read-only")
        rewrite_file(path, self.encode_text(path, text))


def decode_source(data: bytes, is_python: bool = False) -> SourceFile:
    if is_python and (declared := _get_declared_encoding(data)):
        return _decode_declared(data, declared)
    from bs4.dammit import UnicodeDammit  # slow to import, and the server gets decoded text

    # A byte order mark takes precedence. Otherwise the first encoding that decodes is used.
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    encoding = decoded.detector.sniffed_encoding or decoded.original_encoding or "utf-8"
    # A literal may contain a NUL, but only binary files and UTF-16 without a BOM have many.
    is_binary = text.count("\0") > (len(text) // 20 if encoding == "utf-8" else 0)
    # Text that does not encode to the original bytes was decoded incorrectly.
    if is_binary or text.encode(encoding, "replace") != decoded.markup:
        raise InputError("not a text file in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    bom = data[: len(data) - len(decoded.markup)]
    return SourceFile(text, encoding, bom, is_encoding_guessed=not bom and encoding != "utf-8")


def _get_declared_encoding(data: bytes) -> str | None:
    """Return the encoding of a valid PEP 263 declaration, or None if it is absent or UTF-8."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(data.splitlines(keepends=True)).__next__)
    except (SyntaxError, LookupError, UnicodeError):
        return None
    return None if encoding.startswith("utf-8") else encoding


def _decode_declared(data: bytes, encoding: str) -> SourceFile:
    with suppress(UnicodeError, LookupError):
        text = data.decode(encoding)
        if text.encode(encoding) == data:
            return SourceFile(text, encoding, bom=b"")
    raise InputError(f"not valid in its declared encoding {encoding}; save it as UTF-8")


def read_source(path: Path) -> SourceFile:
    record_dependency(path)
    try:
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(FILE_TOO_LONG_MESSAGE)
        return decode_source(path.read_bytes(), is_python=path.suffix.lower() == ".py")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
