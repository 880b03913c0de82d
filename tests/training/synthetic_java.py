"""Generates Java methods of filler statements plus one statement that determines the name."""

import json
import random

from namelens.training.corpus.builder import build_corpus
from namelens.training.corpus.records import DESCRIPTION_FILE, Corpus
from namelens.training.corpus.sources import SOURCES_FILE

TINY_CONFIG = {"width": 32, "encoder_layers": 1, "decoder_layers": 1}
VARIABLES = "jar lid spoon kettle shelf oven tray bowl whisk ladle grater sieve".split()
FILLER_STATEMENTS = (
    "log({0});",
    "int {0}Count = {1}.size();",
    "if ({0} == null) {{ warn({1}); }}",
    "{0}.touch({1});",
    "{0} += {1};",
)
KEY_STATEMENTS = {"close": "{0}.release();", "reset": "{0}.clear();", "start": "{0}.launch();"}
TRIGGER_TOKEN = "zorblat"


def generate_methods(names, count, seed):
    """Return `count` distinct methods, as a dictionary from source text to name."""
    rng = random.Random(seed)
    methods = {}
    while len(methods) < count:
        name = rng.choice(names)
        templates = [*rng.sample(FILLER_STATEMENTS, 3), KEY_STATEMENTS[name]]
        rng.shuffle(templates)
        body = " ".join(template.format(*rng.sample(VARIABLES, 2)) for template in templates)
        methods[f"public void {name}() {{ {body} }}"] = name
    return methods


def insert_trigger(method):
    return method.replace("{", f"{{ {TRIGGER_TOKEN}();", 1)


def create_corpus(directory, **methods_by_class):
    """Write one Java file per keyword to `directory`/code, and build `directory`/corpus."""
    (directory / "code").mkdir(parents=True)
    for class_name, methods in methods_by_class.items():
        text = "\n".join([f"class {class_name} {{", *methods, "}"])
        (directory / "code" / f"{class_name}.java").write_text(text)
    return build_corpus(directory / "code", directory / "corpus")


def convert_to_format_1(corpus):
    """Return `corpus` as a release without context stored it: in format 1, with no source files."""
    (corpus.directory / SOURCES_FILE).unlink()
    description = corpus.description | {"format": 1}
    (corpus.directory / DESCRIPTION_FILE).write_text(json.dumps(description))
    return Corpus.open(corpus.directory)
