from textwrap import indent

import pytest
from namelens.lint.findings import RULES
from namelens.lint.source_view import SourceView
from namelens.syntax.extraction import find_functions
from namelens.syntax.languages import detect_language

PYTHON_CLASS = """import unittest
class Kiln(unittest.TestCase):
    def reset(self):
        self._min = self._max = 0
        self.enabled: bool = True
        self.pots = []
"""
CPP_CLASS = """struct Oven { virtual void onFire(); void coolDown(); };
class Kiln : public Oven { int min_, max_; bool enabled_; std::vector<Pot> pots_;
"""


def check_file(path, text):
    language = detect_language(path)
    view = SourceView(path, text, language)
    findings = (view.check_code(function, RULES) for function in find_functions(text, language))
    return [f"{finding.rule}: {finding.message}" for finding in findings if finding]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("def get_min(self): return self._max", "wrong-field: `get_min` returns `_max`, not the field `_min`"),
        ("@property\ndef min(self):\n    'Doc.'\n    return self._max", "wrong-field: `min` returns `_max`, not the field `_min`"),
        ("@min.setter\ndef min(self, value): self._max = value", "wrong-field: `min` sets `_max`, not the field `_min`"),
        ("def set_min(self, _min): _min = _min", "wrong-field: `set_min` assigns `_min` to itself, and never sets the field"),
        ("def is_disabled(self): return self.enabled", "inverted-boolean: `is_disabled` returns `self.enabled`"),
        ("@property\ndef enabled_now(self): return not self._enabled_now", "inverted-boolean: `enabled_now` returns `not self._enabled_now`"),
        ("def has_pots(self): return self.pots is None", "inverted-boolean: `has_pots` returns `self.pots is None`"),
        ("def is_empty(self): return len(self.pots) > 0", "inverted-boolean: `is_empty` returns `len(self.pots) > 0`"),
        ("def disable(self): self.enabled = True", "inverted-boolean: `disable` sets `enabled` to `True`"),
        ("def is_full(self): len(self.pots) == self._max", "prefix-mismatch: `is_full` returns nothing"),
        ("def add_pot(self, pot): self.pots.remove(pot)", "prefix-mismatch: `add_pot` does the opposite: it calls `self.pots.remove(pot)`"),
        ("def __str_(self): return 'kiln'", "near-override: `__str_` does not override `__str__`"),
        ("def __int__(self, size): self.size = size", "near-override: `__int__` does not override `__init__`"),
        ("def teardown(self): self.reset()", "near-override: `teardown` does not override `TestCase.tearDown`"),
        ("def get_min(self): return self._min", None),
        ("def get_size(self): return self._max\nsize = property(get_size)\ndef grow(self): self.size = 1", None),
        ("def is_disabled(self): return not self.enabled", None),
        ("def get_pots(self): yield from self.pots", None),
        ("def get_pot(self): raise NotImplementedError", None),
        ("def get_pots(self, result): result.extend(self.pots)", None),
        ("def __int__(self): return 1", None),
        ("def _repr_(self): return 'kiln'", None),
        ("def tearDown(self): self.reset()", None),
    ],
)  # fmt: skip
def test_python_method(tmp_path, method, expected):
    findings = check_file(tmp_path / "kiln.py", PYTHON_CLASS + indent(method, "    "))
    assert findings == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("int min() const { return max_; }", "wrong-field: `min` returns `max_`, not the field `min_`"),
        ("void SetMin(int min) { this->max_ = min; }", "wrong-field: `SetMin` sets `max_`, not the field `min_`"),
        ("bool IsDisabled() const { return enabled_; }", "inverted-boolean: `IsDisabled` returns `enabled_`"),
        ("bool hasPots() { return pots_.empty(); }", "inverted-boolean: `hasPots` returns `pots_.empty()`"),
        ("void disable() { enabled_ = true; }", "inverted-boolean: `disable` sets `enabled_` to `true`"),
        ("void getPot(int id) { pots_.clear(); }", "prefix-mismatch: `getPot` returns nothing"),
        ("void RemovePot(Pot pot) { pots_.push_back(pot); }", "prefix-mismatch: `RemovePot` does the opposite: it calls `pots_.push_back(pot)`"),
        ("void OnFire() {}", "near-override: `OnFire` does not override `Oven.onFire`"),
        ("int min() const { return min_; }", None),
        ("void getMin(int& result) { result = min_; }", None),
        ("void* getData() { return &pots_; }", None),
        ("void onFire() {}", None),
        ("void CoolDown() {}", None),
    ],
)  # fmt: skip
def test_cpp_method(tmp_path, method, expected):
    findings = check_file(tmp_path / "kiln.h", f"{CPP_CLASS}{method}\n}};")
    assert findings == ([expected] if expected else [])


def test_cpp_fields_come_from_the_included_header(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "kiln.h").write_text(CPP_CLASS + "int min() const; };")
    text = '#include "kiln.h"\nint Kiln::min() const { return max_; }'
    assert check_file(tmp_path / "src" / "kiln.cc", text) == [
        "wrong-field: `min` returns `max_`, not the field `min_`"
    ]
