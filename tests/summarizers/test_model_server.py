"""A model server through the Python API, against the mock."""

import logging
import math
import threading
import traceback

import pytest
from mock_model_server import REMOTE_URL, TOKEN_LOG_PROBABILITY, run_mock_server
from namelens import MethodInput, read_methods
from namelens.common.errors import InconsistentReplyError, InputError, ModelServerError
from namelens.explain import explain
from namelens.summarizers import load
from namelens.summarizers.model_server.client import ChatClient
from namelens.summarizers.model_server.config import create_server_config
from namelens.summarizers.model_server.consent import needs_consent, record_consent
from namelens.summarizers.model_server.progress import watch_requests
from namelens.summarizers.model_server.prompts import MAX_CODE_LENGTH

METHOD = "int getSize(int scale) { log(scale); return width; }"
METHODS = [f"int get() {{ return {name}; }}" for name in "a b c d e f g h".split()]
API_KEY = "test-key-0123456789"


@pytest.fixture
def server():
    with run_mock_server() as server:
        yield server


@pytest.fixture
def load_model(server, tmp_path):
    return lambda **settings: load(server.write_config(tmp_path / "model", **settings))


def test_names_summaries_and_tags(server, load_model):
    model = load_model()
    [[name]] = model.suggest_names([METHOD])
    assert name.text == "fetchWidth"
    assert name.probability == pytest.approx(math.exp(2 * TOKEN_LOG_PROBABILITY))
    assert model.comment([METHOD]) == ["Looks up the cached width in pixels."]
    [tags] = model.suggest_tags([METHOD])
    assert (tags.parameters, tags.returns) == ({"scale": "the scale factor"}, "the size in pixels")
    for request in server.requests:
        assert request.path == "/v1/chat/completions"
        assert (request.body["model"], request.body["temperature"]) == ("mock-chat", 0)


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        (
            "Tree.java",
            """class Tree extends Plant {
    /** Calls zigzag. */
    int zigzag(Node node) { /* zigzag */ return 1 + this.zigzag(node.left); }
    void printAll() { show(zigzag(root), limit); }
}""",
        ),
        (
            "tree.py",
            '''class Tree(Plant):
    def zigzag(self, node):
        """Calls zigzag."""
        return 1 + self.zigzag(node.left)  # zigzag

    def printAll(self):
        show(self.zigzag(root), limit)
''',
        ),
        (
            "tree.cpp",
            """class Tree : public Plant {
    int zigzag(Node node) { /* zigzag */ return 1 + this->zigzag(node.left); }
    void printAll() { show(zigzag(root), limit); }
};""",
        ),
    ],
    ids=["java", "python", "cpp"],
)
def test_name_prompt_has_the_context_but_not_the_name(
    server, load_model, tmp_path, file_name, text
):
    (tmp_path / file_name).write_text(text)
    model, method = load_model(), read_methods(tmp_path / file_name)[0]
    model.predict([method])
    model.comment([method])
    name_prompt, summary_prompt = server.prompts
    assert "zigzag" not in str(server.requests[0].body).lower()
    assert "Class: Tree\nSupertypes: Plant\nCalled in printAll: " in name_prompt
    assert "METHOD_NAME(root),limit" in name_prompt
    assert "METHOD_NAME(node.left)" in name_prompt
    assert "zigzag(node.left)" in summary_prompt
    assert "Calls zigzag" not in summary_prompt


def test_long_method_is_truncated_and_reported(server, load_model):
    model, method = load_model(), f"int get() {{ {'log(1); ' * 2000} return width; }}"
    assert model.predict([method]) == ["fetchWidth"]
    assert len(server.prompts[0]) < MAX_CODE_LENGTH + 100
    assert not model.predict.fits_input_limit(method)
    assert model.predict.fits_input_limit(METHOD)


def test_equal_prompts_are_requested_once(server, load_model):
    model = load_model()
    renamed = MethodInput(METHOD.replace("getSize", "size"))
    assert model.predict([METHOD, renamed]) == model.predict([METHOD]) * 2
    model.suggest_names([METHOD])
    assert len(server.requests) == 1


def test_concurrency_is_bounded_and_order_is_kept(server, load_model):
    server.is_paused = True

    def resume_when_full():
        server.wait_for_requests(3)
        server.resume()

    threading.Thread(target=resume_when_full).start()
    assert load_model(concurrency=3).predict(METHODS) == [f"fetch{name}" for name in "ABCDEFGH"]
    assert server.max_active_count == 3


def test_progress_callback_counts_requests_and_cancels(server, load_model):
    model, reports = load_model(concurrency=1), []
    with watch_requests(lambda *counts: reports.append(counts)):
        model.predict(METHODS[:2])
    assert (reports[0], reports[-1]) == ((0, 2), (2, 0))

    def cancel_during_request(_, pending_count):
        if pending_count and len(server.requests) > 2:
            raise KeyboardInterrupt

    server.is_paused = True
    with pytest.raises(KeyboardInterrupt), watch_requests(cancel_during_request):
        model.predict(METHODS)
    server.resume()
    assert model.predict([METHOD]) == ["fetchWidth"]
    assert len(server.requests) == 4


def test_explanation_has_the_deciding_tokens(load_model):
    explanation = explain(METHOD, load_model().predict)
    assert (explanation.prediction, explanation.remainder_prediction) == ("fetchWidth", "perform")
    assert "width" in [feature.text for feature in explanation.features]


def test_inconsistent_server_fails_an_explanation_despite_the_cache(server, load_model):
    reply_by_rule = server.create_reply
    server.create_reply = lambda prompt: (
        reply_by_rule(prompt) if server.prompts.count(prompt) == 1 else "somethingElse"
    )
    with pytest.raises(InconsistentReplyError, match="'fetchWidth' and then 'somethingElse'"):
        explain(METHOD, load_model().predict)


@pytest.mark.parametrize("rejects_parameter", [False, True])
def test_probability_is_unknown_without_log_probabilities(server, load_model, rejects_parameter):
    server.has_log_probabilities = False
    if rejects_parameter:
        fault = 400, {}, {"error": {"message": "logprobs is not supported"}}
        server.create_fault = lambda request: "logprobs" in request.body and fault
    model = load_model()
    [[name]], [summary] = model.suggest_names([METHOD]), model.suggest_comments([METHOD])
    assert name.text == "fetchWidth"
    assert math.isnan(name.probability)
    assert math.isnan(summary.probability)
    assert len(server.requests) == 2 + rejects_parameter


@pytest.mark.parametrize(("reply", "expected"), [("class", "doClass"), ("?!", "unnamed")])
def test_name_is_always_legal(server, load_model, reply, expected):
    server.create_reply = lambda _: reply
    assert load_model().predict([METHOD]) == [expected]


def test_stopped_server(server, load_model):
    model = load_model()
    server.stop()
    with pytest.raises(ModelServerError, match=f"{server.url} is not reachable"):
        model.predict(METHODS)


def test_slow_server(server, load_model):
    server.is_paused = True
    with pytest.raises(ModelServerError, match=r"did not answer within 0\.2 s"):
        load_model(timeout=0.2).predict(METHODS)


def test_brief_rate_limit_is_retried(server, load_model):
    server.create_fault = lambda _: len(server.requests) == 1 and (429, {"retry-after-ms": "1"}, {})
    assert load_model().predict([METHOD]) == ["fetchWidth"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((429, {"retry-after-ms": "1"}, {}), "is limiting the request rate"),
        ((401, {}, {}), r"denied access \(HTTP 401\); set `api_key_env`"),
        ((404, {}, {"error": {"message": "no model\nmock-chat"}}), "HTTP 404: no model mock-chat"),
        ((503, {"retry-after-ms": "1"}, "Loading"), "HTTP 503: Loading"),
        ((200, {}, "<html></html>"), "not in the OpenAI format"),
        ((200, {}, {"choices": []}), "not in the OpenAI format"),
        ((200, {}, {"choices": [{"message": {"content": 1}}]}), "not in the OpenAI format"),
    ],
)
def test_failure_gives_one_line_and_stops_the_batch(server, load_model, fault, message):
    server.create_fault = lambda _: fault
    model = load_model(concurrency=1)
    with pytest.raises(ModelServerError, match=message):
        model.predict(METHODS)
    assert len(set(server.prompts)) == 1
    server.create_fault = lambda _: None
    assert model.predict([METHOD]) == ["fetchWidth"]


def test_reply_that_ends_during_reasoning(server, load_model):
    server.create_reply, server.finish_reason = lambda _: "<think>The width", "length"
    with pytest.raises(ModelServerError, match="raise `max_tokens`"):
        load_model().predict([METHOD])


def test_ambient_settings_and_redirects_are_not_used(server, load_model, monkeypatch):
    with run_mock_server() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Token: ambient")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert load_model().predict([METHOD]) == ["fetchWidth"]
        assert "ambient" not in str(server.requests[0].headers)
        assert "authorization" not in server.requests[0].headers
        server.create_fault = lambda _: (307, {"location": f"{other.url}/chat/completions"}, {})
        with pytest.raises(ModelServerError, match="redirects to"):
            load_model().predict([METHOD])
        assert other.requests == []


def test_key_comes_from_the_named_variable_and_is_not_shown(
    server, load_model, monkeypatch, caplog
):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    model = load_model(api_key_env="MOCK_KEY")
    with pytest.raises(ModelServerError, match=r"\$MOCK_KEY, .* is not set"):
        model.predict([METHOD])
    assert server.requests == []
    monkeypatch.setenv("MOCK_KEY", f"{API_KEY}\n")
    server.create_fault = lambda _: (400, {}, {"error": {"message": f"bad key {API_KEY}"}})
    with caplog.at_level(logging.DEBUG), pytest.raises(ModelServerError) as error:
        model.predict([METHOD])
    assert server.requests[0].headers["authorization"] == f"Bearer {API_KEY}"
    assert str(error.value).endswith("bad key <key>")
    assert caplog.text
    assert API_KEY not in caplog.text + "".join(traceback.format_exception(error.value))


def test_remote_address_needs_consent_before_any_request(load_model, monkeypatch, tmp_path):
    monkeypatch.setenv("NAMELENS_CACHE", str(tmp_path))
    monkeypatch.delattr(ChatClient, "_send_request")  # a request would raise AttributeError
    with pytest.raises(ModelServerError, match=f"would send your code to {REMOTE_URL}"):
        load_model(url=REMOTE_URL).predict([METHOD])
    settings = {"url": REMOTE_URL, "model": "chat"}
    record_consent(create_server_config(settings))
    assert not needs_consent(create_server_config(settings | {"model": "other"}))
    assert needs_consent(create_server_config(settings | {"url": f"{REMOTE_URL}/other"}))
    assert needs_consent(create_server_config(settings | {"api_key_env": "OTHER_KEY"}))


@pytest.mark.parametrize(
    ("url", "expected_url", "is_loopback"),
    [
        ("http://localhost:11434", "http://localhost:11434/v1", True),
        (" http://[::1]:8080/api/ ", "http://[::1]:8080/api", True),
        ("https://localhost.example.invalid/v1", "https://localhost.example.invalid/v1", False),
        ("http://192.0.2.1/v1/", "http://192.0.2.1/v1", False),
    ],
)
def test_url_is_normalized_and_classified(url, expected_url, is_loopback):
    config = create_server_config({"url": url, "model": "chat"})
    assert (config.url, config.is_loopback) == (expected_url, is_loopback)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": "localhost:11434"}, "`url` must be an http or https address"),
        ({"url": "http://localhost:port"}, "`url` must be an http or https address"),
        ({"url": f"http://user:{API_KEY}@localhost"}, "no credentials"),
        ({"model": ""}, "`model` must be"),
        ({"api_key": API_KEY}, "no key 'api_key'"),
        ({"api_key_env": API_KEY}, "name of an environment variable"),
        ({"command": ["run"]}, "no key 'command'"),
        ({"timeout": 0}, "`timeout` must be"),
        ({"concurrency": True}, "`concurrency` must be"),
        ({"max_tokens": "many"}, "`max_tokens` must be"),
    ],
)
def test_invalid_settings(load_model, settings, message):
    with pytest.raises(InputError, match=rf"namelens\.toml: .*{message}") as error:
        load_model(**settings)
    assert API_KEY not in str(error.value)
