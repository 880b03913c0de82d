"""Methods that are exempt from name suggestions, such as those with framework-bound names."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ..syntax.functions import Function
from ..syntax.java.masking import strip_comments
from ..syntax.java.type_declarations import JavaType
from ..workspace.file_discovery import is_generated, is_test_file
from .imposed_names import is_hook

_TEST_ANNOTATIONS = frozenset(
    "Test ParameterizedTest RepeatedTest TestFactory Before After BeforeEach AfterEach "
    "BeforeAll AfterAll BeforeClass AfterClass BeforeMethod AfterMethod Benchmark".split()
)
_BINDING_ANNOTATIONS = frozenset(
    "Bean Provides Produces Query Modifying JsonProperty JsonGetter JsonSetter XmlElement "
    "XmlAttribute Column Id FXML WebMethod ManagedOperation ManagedAttribute "
    "JavascriptInterface DataProvider Parameters Pointcut ModelAttribute QueryMapping "
    "MutationMapping SchemaMapping SubscriptionMapping BatchMapping SerializedName JsonbProperty "
    "XmlElementWrapper OneToMany ManyToOne ManyToMany OneToOne Tool".split()
)
_FIXED_NAMES = frozenset(
    "main premain agentmain readObject writeObject readObjectNoData readResolve "
    "writeReplace beforeMarshal afterMarshal beforeUnmarshal afterUnmarshal".split()
)
# JUnitParams providers, EventBus subscribers and Stapler form handlers.
_CONVENTIONAL_NAME = re.compile(
    r"parametersFor[A-Z_$]\w*|onEvent(?:MainThread|BackgroundThread|Async)|doFill\w+Items"
)
_ACCESSOR = re.compile(r"(?:get|set|is)[A-Z]")
_BINDS_ACCESSORS = re.compile(
    r"@(?:[\w.]+\.)?(?:Entity|Embeddable|MappedSuperclass|Document|ConfigurationProperties"
    r"|Json[A-Z]\w*|Xml[A-Z]\w*)\b"
)
_BINDS_METHODS = re.compile(r"(?:Repository|MX?Bean)$")
_NAMED_BY_ANNOTATION = re.compile(
    r"@(?:MethodSource|EnabledIf|DisabledIf)\s*\(([^)]*)"
    r"|\b(?:init|destroy|fallback|factory)Method\s*=\s*(\S+)"
    r'|@Parameters\s*\([^)]*?\bmethod\s*=\s*("[^"]*")'
)
# Without a value, `@MethodSource` names the factory method that has the name of the test.
_DEFAULT_METHOD_SOURCE = re.compile(
    r"@(?:[\w.]+\.)?MethodSource\b(?!\s*\(\s*[^\s)])[^{;]*?\bvoid\s+([\w$]+)"
)
# JUnitParams calls every `provide...` method of a source class.
_PROVIDER_CLASS = re.compile(r"\bsource\s*=\s*(?:[\w$]+\.)*([\w$]+)\.class")
_SUPPRESSION = re.compile(r'SuppressWarnings\s*\([^)]*"(?:namelens|all)"')


def is_framework_bound(method: Function) -> bool:
    """Whether a framework or the platform finds the method by its name."""
    if method.language != "java":
        return is_hook(method)
    return (
        method.name in _FIXED_NAMES
        or _CONVENTIONAL_NAME.fullmatch(method.name) is not None
        or not _BINDING_ANNOTATIONS.isdisjoint(method.annotations)
    )


def is_framework_bound_in_file(
    text: str, method: Function, enclosing_types: Sequence[JavaType]
) -> bool:
    """Like `is_framework_bound`, but also using the file `text` and the enclosing types."""
    if is_framework_bound(method):
        return True
    if method.language != "java":
        return False
    for declaration in enclosing_types[-1:]:
        if _ACCESSOR.match(method.name) and _BINDS_ACCESSORS.search(declaration.modifiers):
            return True
        if method.is_public and any(map(_BINDS_METHODS.search, declaration.supertypes)):
            return True
        if method.name.startswith("provide") and declaration.name in _PROVIDER_CLASS.findall(text):
            return True
    return method.name in _find_names_in_annotations(text)


@lru_cache(maxsize=8)
def _find_names_in_annotations(text: str) -> frozenset[str]:
    values = " ".join(map("".join, _NAMED_BY_ANNOTATION.findall(text)))
    strings = " ".join(re.findall(r'"[^"]*"', values))
    names = re.findall(r'["#,]\s*([\w$]+)', strings)
    return frozenset(names + _DEFAULT_METHOD_SOURCE.findall(text))


def is_suppressed(method: Function, enclosing_types: Sequence[JavaType]) -> bool:
    """Whether `method` or an enclosing type has `@SuppressWarnings("namelens")`."""
    headers = [
        method.text[: method.name_start - method.start],
        *(declaration.modifiers for declaration in enclosing_types),
    ]
    return any(_SUPPRESSION.search(strip_comments(header)) for header in headers)


def is_exempt_file(path: Path, text: str) -> bool:
    """Tests are named for what they check, and generated code is not edited."""
    return is_generated(text) or is_test_file(path)


def is_exempt_method(method: Function) -> bool:
    """Whether an annotation marks `method` as a test or as generated code."""
    is_test = not _TEST_ANNOTATIONS.isdisjoint(method.annotations)
    return method.language == "java" and (is_test or "Generated" in method.annotations)


def is_rename_candidate(method: Function) -> bool:
    is_imposed = method.is_override or is_framework_bound(method)
    return not (is_imposed or is_exempt_method(method) or "Deprecated" in method.annotations)
