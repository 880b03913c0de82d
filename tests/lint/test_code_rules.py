import pytest
from namelens.lint.code_rules import CODE_RULES
from namelens.lint.java_methods import JavaFile
from namelens.syntax.extraction import find_functions

FIELDS = "int min, max, cachedMax; boolean enabled, mVisible, loaded; List<Pot> pots, removedPots;"


def check(members, header="class Kiln"):
    text = f"{header} {{ {FIELDS} {members} }}"
    methods = filter(None, map(JavaFile(text).find_method, find_functions(text, "java")))
    return [
        f"{rule}: {message}"
        for method in methods
        for rule, check_method in CODE_RULES.items()
        if (message := check_method(method))
    ]


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("int getMin() { return this.max; }", "wrong-field: `getMin` returns `max`, not the field `min`"),
        ("void setMin(int min) { this.max = min; }", "wrong-field: `setMin` sets `max`, not the field `min`"),
        ("void setMin(int min) { min = min; }", "wrong-field: `setMin` assigns `min` to itself, and never sets the field"),
        ("void setMin(int value) { this.min = min; }", "wrong-field: `setMin` assigns `min` to itself, and never sets the field"),
        ("boolean isVisible() { return enabled; }", "wrong-field: `isVisible` returns `enabled`, not the field `mVisible`"),
        ("boolean isDisabled() { return enabled; }", "inverted-boolean: `isDisabled` returns `enabled`"),
        ("boolean isInvisible() { return mVisible; }", "inverted-boolean: `isInvisible` returns `mVisible`"),
        ("boolean isEmpty() { return !pots.isEmpty(); }", "inverted-boolean: `isEmpty` returns `!pots.isEmpty()`"),
        ("void disable() { enabled = true; }", "inverted-boolean: `disable` sets `enabled` to `true`"),
        ("void enable() { enabled = false; notifyAll(); }", "inverted-boolean: `enable` sets `enabled` to `false`"),
        ("void setHidden(boolean b) { mVisible = b; }", "inverted-boolean: `setHidden` sets `mVisible` to `b`"),
        ("void getPot(long id) { pots.remove(id); }", "prefix-mismatch: `getPot` returns nothing"),
        ("int hasPots() { return pots.size(); }", "prefix-mismatch: `hasPots` returns the number `pots.size()`, not a boolean"),
        ("void addPot(Pot pot) { pots.remove(pot); }", "prefix-mismatch: `addPot` does the opposite: it calls `pots.remove(pot)`"),
        ("void removePot(Pot pot) { check(pot); pots.add(pot); }", "prefix-mismatch: `removePot` does the opposite: it calls `pots.add(pot)`"),
        ("void getPot(Pot pot) { if (pot != null) pots.remove(pot); }", "prefix-mismatch: `getPot` returns nothing"),
        ("boolean hasPots() { return pots.isEmpty(); }", "inverted-boolean: `hasPots` returns `pots.isEmpty()`"),
        ("boolean hasPots() { return pots == null; }", "inverted-boolean: `hasPots` returns `pots == null`"),
        ("boolean isEmpty() { return pots.size() > 0; }", "inverted-boolean: `isEmpty` returns `pots.size() > 0`"),
        ("void markLoaded() { loaded = false; }", "inverted-boolean: `markLoaded` sets `loaded` to `false`"),
        ("int getMin(int unit) { return max; }", "wrong-field: `getMin` returns `max`, not the field `min`"),
        ("int getMax() { return cachedMax; } int getCachedMax() { return cachedMax; }", "wrong-field: `getMax` returns `cachedMax`, not the field `max`"),
        ("List<Pot> lids; void setPots(List<Pot> value) { lids.addAll(value); }", "wrong-field: `setPots` sets `lids`, not the field `pots`"),
        ("boolean hasPots() { return potsByShelf.isEmpty(); }", "inverted-boolean: `hasPots` returns `potsByShelf.isEmpty()`"),
        ("boolean isAttached() { return attachedProbe == null; }", "inverted-boolean: `isAttached` returns `attachedProbe == null`"),
        ("boolean isSealed() { return !sealed.get(); }", "inverted-boolean: `isSealed` returns `!sealed.get()`"),
        ("void onLoaded() { loaded = false; }", "inverted-boolean: `onLoaded` sets `loaded` to `false`"),
        ("void maybeEnable() { enabled = false; }", "inverted-boolean: `maybeEnable` sets `enabled` to `false`"),
        ('@SuppressWarnings("unused") void getPots() { fire(); }', "prefix-mismatch: `getPots` returns nothing"),
        ("void getLimit() { if (loaded) throw new Error(); max = 9; }", "prefix-mismatch: `getLimit` returns nothing"),
        ("void addPot(Pot pot) { getPots().remove(pot); }", "prefix-mismatch: `addPot` does the opposite: it calls `getPots().remove(pot)`"),
        ("void addPot(Pot pot) { shelfPots.remove(pot); }", "prefix-mismatch: `addPot` does the opposite: it calls `shelfPots.remove(pot)`"),
        ("void addTo(List<Pot> list, Pot pot) { list.remove(pot); }", "prefix-mismatch: `addTo` does the opposite: it calls `list.remove(pot)`"),
        ("boolean equals(Kiln other) { return true; }", "near-override: `equals(Kiln)` does not override `Object.equals(Object)`"),
        ("public int hashcode() { return min; }", "near-override: `hashcode` does not override `Object.hashCode`"),
        ("boolean equal(Object o) { return o == this; }", "near-override: `equal` does not override `Object.equals`"),
    ],
)  # fmt: skip
def test_fault_is_reported_with_its_evidence(method, expected):
    assert check(method) == [expected]


@pytest.mark.parametrize(
    "method",
    [
        "int getMin() { return min; }",
        "int getMax() { return cachedMax; }",
        "int getMin() { int max = compute(); return max; }",
        "int getMin() { update(min); return max; }",
        "class Inner { int getMin() { return max; } }",
        "void setMin(int min) { this.max = min; super.setMin(min); }",
        "boolean isDisabled() { return !enabled; }",
        "boolean isNotEmpty() { return !pots.isEmpty(); }",
        "void disable() { enabled = false; }",
        "void disable() { if (isLocked()) { enabled = true; } }",
        "void load() { loaded = false; read(); }",
        "void getBounds(Rect output) { output.set(min, max); }",
        "void removePot(Pot pot) { removedPots.add(pot); }",
        "int hashcode() { return min; } public int hashCode() { return hashcode(); }",
        "boolean hasPots() { return !pots.isEmpty(); }",
        "boolean hasNoPots() { return pots.isEmpty(); }",
        "boolean isEmpty() { return pots.size() == 0; }",
        "int hasPots() { return pots.size() > 0 ? 1 : 0; }",
        "void addPot(Pot pot) { pots.remove(pot); pots.add(pot); }",
        "void getPots(List<Pot> output) { collect(output); }",
        "boolean equals(Kiln other) { return true; } boolean equals(Object o) { return true; }",
        "Filter getFilter() { return Filter.unfiltered(); }",
        "boolean isNone() { return !enabled && !loaded; }",
        "void clearPots(int key) { pots.put(key, null); }",
        "void getPots(Sink<Pot> sink) { sink.get(pots); }",
        "void getAndFirePots() { fire(pots); }",
        "void removePot(Pot pot) { pots.put(pot, max - 1); }",
        "int getMin() { return max +; }",
        "boolean isRoot() { return root == null; }",
        "boolean isAttached() { return attachedProbe != null; }",
        "@GetMapping void getPots() { fire(); }",
        "void getLimit() { throw new UnsupportedOperationException(); }",
        "void removePot(Pot pot) { potsToRemove.add(pot); }",
        "void removePot(Pot pot) { unusedPots.add(pot); }",
        "void removePot(Pot pot) { potCommands.add(new Removal(pot)); wake(); }",
    ],
)
def test_correct_code_is_not_reported(method):
    assert check(method) == []


def test_the_class_name_can_explain_the_code():
    assert check("boolean isEmpty() { return !inner.isEmpty(); }", "class NegatedFilter") == []
    assert check("void isTrue(boolean b) { fail(b); }", "class Assert") == []


def test_a_field_is_inherited_from_a_class_of_the_file():
    [finding] = check("class Big extends Kiln { int getMin() { return max; } }")
    assert finding.startswith("wrong-field")
