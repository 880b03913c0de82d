import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from namelens.common.encoding import decode_source, read_source
from namelens.common.errors import InputError
from namelens.syntax.extraction import find_functions


@settings(max_examples=300)
@given(
    st.text("int f(){}\r\néß€“—©\xa0名😀Ж", min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_encodings_round_trip(text, encoding):
    file = decode_source(text.encode(encoding))
    assert file.text == text
    assert file.bom + text.encode(file.encoding) == text.encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_empty_file_decodes_without_error(encoding):
    assert find_functions(decode_source("".encode(encoding)).text, "java") == []


@pytest.mark.parametrize(
    "data",
    [
        "int größe;".encode("utf-8-sig") + b"// \xe9",
        "int größe;".encode("utf-16")[:-1],
        "int größe;".encode("utf-16-le"),
    ],
)
def test_undecodable_file_is_rejected(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode_source(data)


def test_a_nul_in_a_literal_does_not_make_a_file_binary():
    text = "char padding() { return '\0'; }"
    assert decode_source(text.encode()).text == text


def test_kill_during_write_preserves_the_original(tmp_path):
    path = tmp_path / "A.java"
    path.write_text("old")
    script = """import os, pathlib, sys
from namelens.common.atomic_write import atomic_replace
with atomic_replace(pathlib.Path(sys.argv[1])) as scratch:
    scratch.write_text("half")
    os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    assert path.read_text() == "old"


@pytest.mark.skipif(sys.platform == "win32" or os.getuid() != 0, reason="needs root")
def test_saving_as_root_preserves_the_owner(tmp_path):
    path = tmp_path / "A.java"
    path.write_text("old")
    os.chown(path, 1234, 5678)
    read_source(path).save(path, "new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_full_disk_preserves_the_original(tmp_path, monkeypatch):
    path = tmp_path / "A.java"
    path.write_text("old")

    def fail(scratch, data):
        scratch.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises(InputError, match="A.java: cannot write it .No space"):
        read_source(path).save(path, "new")
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["old"]


def test_saving_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "a.py", tmp_path / "link.py"
    path.write_text("old")
    path.chmod(0o750)
    link.symlink_to(path)
    read_source(link).save(link, "new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o750,
    )


def test_non_ascii_text_is_not_saved_in_a_guessed_encoding(tmp_path):
    path = tmp_path / "A.java"
    path.write_bytes(data := "// 库存\n".encode("gbk"))
    file = read_source(path)
    with pytest.raises(InputError, match="cannot write non-ASCII text"):
        file.save(path, file.text + "// é\n")
    assert path.read_bytes() == data


def test_python_file_invalid_in_its_declared_encoding_is_rejected():
    with pytest.raises(InputError, match="declared encoding gbk"):
        decode_source(b"# coding: gbk\n\nx = '\x81'\n", is_python=True)


@pytest.mark.parametrize("encoding", ["hex", "unknown"])
def test_an_invalid_declaration_is_ignored(encoding):
    assert decode_source(f"# coding: {encoding}\n".encode(), is_python=True).encoding == "utf-8"


@pytest.fixture
def linked_file(tmp_path):
    path = tmp_path / "A.java"
    path.write_text("original")
    (tmp_path / "B.java").hardlink_to(path)
    return path


def read_directory(directory):
    return [entry.read_text() for entry in sorted(directory.iterdir())]


@pytest.mark.parametrize("text", ["new", "longer than the original"])
def test_saving_keeps_hard_links(linked_file, text):
    read_source(linked_file).save(linked_file, text)
    assert read_directory(linked_file.parent) == [text, text]


@pytest.mark.skipif(sys.platform != "linux", reason="os.setxattr is Linux-only")
def test_saving_keeps_extended_attributes(tmp_path):
    path = tmp_path / "A.java"
    path.write_text("old")
    try:
        os.setxattr(path, "user.origin", b"review")
    except OSError:
        pytest.skip("the file system has no extended attributes")
    read_source(path).save(path, "new")
    assert (path.read_text(), os.getxattr(path, "user.origin")) == ("new", b"review")


@pytest.mark.skipif(sys.platform == "win32", reason="needs RLIMIT_FSIZE")
@pytest.mark.parametrize("size_limit", [4, 12], ids=["backup fails", "write fails"])
def test_a_partial_write_to_a_hard_link_is_rolled_back(linked_file, size_limit):
    script = f"""import pathlib, resource, sys
from namelens.common.atomic_write import rewrite_file
resource.setrlimit(resource.RLIMIT_FSIZE, ({size_limit}, {size_limit}))
rewrite_file(pathlib.Path(sys.argv[1]), b"x" * 100)"""
    result = subprocess.run([sys.executable, "-Bc", script, linked_file], capture_output=True)
    assert b"A.java: cannot write it" in result.stderr
    assert read_directory(linked_file.parent) == ["original", "original"]


def test_a_failed_rollback_keeps_the_backup(linked_file, monkeypatch):
    def fail_on_linked_file(descriptor):
        if os.fstat(descriptor).st_nlink > 1:
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fail_on_linked_file)
    with pytest.raises(InputError, match="the original is in") as raised:
        read_source(linked_file).save(linked_file, "new")
    assert Path(str(raised.value).partition("the original is in ")[2]).read_text() == "original"
