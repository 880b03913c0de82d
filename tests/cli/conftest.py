import json
import sys
from types import SimpleNamespace

import pytest
from namelens.cli.main import main


@pytest.fixture
def namelens(capfdbinary, monkeypatch):
    """Return a function that runs a command in this process and returns its exit code and output.

    `raw` is stdout as bytes, and `rows` is the parsed lines of `--json` output.
    """

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["namelens", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        raw, err = capfdbinary.readouterr()
        out = raw.decode(errors="replace")
        rows = list(map(json.loads, out.splitlines())) if "--json" in arguments else None
        return SimpleNamespace(
            code=exit_info.value.code, raw=raw, out=out, err=err.decode(), rows=rows
        )

    return run_command
