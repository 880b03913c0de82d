import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from namelens.common.errors import InputError
from namelens.engine.example_loader import load_example
from namelens.explain.index.types import Example, RepositoryInfo
from repositories import commit_bare

JAVA_SOURCE = "class A {\r\n  @Ready\r\n  int weigh() {\r\n    return grams;\r\n  }\r\n}"


def create_example(commit="abc"):
    origin = RepositoryInfo("us/shelf", commit, "MIT")
    return Example("weigh", "same-name", 1.0, ["grams"], [(2, 11, 2, 16)], origin, "a b/A.java", 3)


def get_highlighted_texts(loaded):
    return [loaded.source.text[start:end] for start, end in loaded.features]


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.request_paths.append(self.path)
            status, body, missing_byte_count = server.responses.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body) + missing_byte_count))
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.request_paths, server.responses = [], []
        monkeypatch.setenv("NAMELENS_DOWNLOADS", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NAMELENS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "source", "ranges"),
    [
        ("a/b.py", "class A:\n  @ready\n  def weigh(self):\n    return grams", [(2, 11, 2, 16)]),
        ("a/b.h", "class A {\n\n  int weigh() {\n    return grams;\n  }\n};", [(1, 11, 1, 16)]),
    ],
)
def test_an_example_is_parsed_in_the_language_of_its_path(mirror, path, source, ranges):
    mirror.responses = [(200, source, 0)]
    example = replace(create_example(), path=path, ranges=ranges)
    assert get_highlighted_texts(load_example(example, [])) == ["grams"]
    workspace_example = replace(example, match="workspace", ranges=[])
    assert get_highlighted_texts(load_example(workspace_example, [])) == ["grams"]


def test_one_file_is_downloaded_once_at_the_pinned_commit(mirror):
    mirror.responses = [(200, JAVA_SOURCE, 0)]
    assert (
        get_highlighted_texts(load_example(create_example(), []))
        == get_highlighted_texts(load_example(create_example(), []))
        == ["grams"]
    )
    assert mirror.request_paths == ["/us/shelf/abc/a%20b/A.java"]


def test_failed_download_reports_url_and_is_not_cached(mirror):
    mirror.responses = [
        (404, "", 0),
        (200, JAVA_SOURCE, 50),
        (200, "<html>Sign in</html>", 0),
        (200, "\0\1\2", 0),
        (200, JAVA_SOURCE, 0),
    ]
    for message in (
        "404.*see https://github.com/us/shelf/blob/abc",
        "could not download",
        "no method",
        "not a text file",
    ):
        with pytest.raises(InputError, match=message):
            load_example(create_example(), [])
    assert get_highlighted_texts(load_example(create_example(), [])) == ["grams"]


def test_local_clone_avoids_download(mirror, tmp_path):
    commit = commit_bare(tmp_path / "clones", "shelf", {"a b/A.java": JAVA_SOURCE})
    assert get_highlighted_texts(load_example(create_example(commit), [tmp_path / "clones"])) == [
        "grams"
    ]
    assert mirror.request_paths == []
