"""The session's cache of finished results."""

import asyncio
import pickle
from pathlib import Path

import pytest
from namelens.engine.parsed_file import ParsedFile
from namelens.engine.result_cache import ResultCache
from namelens.engine.workers.client import Priority

SOURCE_TEXT = "int a() {} int b() {} int c() {}"


def parse_source(text=SOURCE_TEXT):
    return ParsedFile(Path("A.java"), text, "java")


@pytest.fixture
def submitted_jobs():
    return []


@pytest.fixture
def cache(submitted_jobs):
    def submit_job(source, functions, priority):
        names = [function.name for function in functions]
        submitted_jobs.append(names)
        return asyncio.ensure_future(asyncio.sleep(0, names))

    return ResultCache(submit_job, job_size=2)


async def test_concurrent_requests_share_jobs(cache, submitted_jobs):
    source = parse_source()
    requests = (cache.get(source, source.functions, Priority.NAMES) for _ in range(2))
    assert await asyncio.gather(*requests) == [["a", "b", "c"]] * 2
    await cache.get(source, source.functions, Priority.NAMES)
    assert submitted_jobs == [["a", "b"], ["c"]]


async def test_edit_and_invalidation_make_results_stale(cache):
    source, edited = parse_source(), parse_source(SOURCE_TEXT.replace("c() {}", "c() { x(); }"))
    await cache.get(source, source.functions, Priority.NAMES)
    assert [cache.get_current(edited, function) for function in edited.functions] == [None] * 3
    assert [cache.get_latest(edited, function) for function in edited.functions] == ["a", "b", None]
    cache.invalidate()
    first = source.functions[0]
    assert (cache.get_current(source, first), cache.get_latest(source, first)) == (None, "a")


async def test_job_started_before_invalidation_is_stale(cache):
    source = parse_source()
    store_result, first = cache.create_writer(source), source.functions[0]
    cache.invalidate()
    store_result(first, "old")
    assert await cache.get(source, [first], Priority.NAMES) == ["a"]


def test_unpickling_reuses_instance_until_text_changes():
    first, second, edited = (
        pickle.loads(pickle.dumps(parse_source(text))) for text in (SOURCE_TEXT, SOURCE_TEXT, "")
    )
    assert first is second
    assert (first.text, edited.text) == (SOURCE_TEXT, "")
