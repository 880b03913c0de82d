"""The architectures that namelens can train and load. Each has a model and a tokenizer module.

Both are imported on demand: training on a tokenized dataset needs no parser, and tokenizing needs
no torch.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..common.errors import InputError
from .tokenization.vocabulary import Task, Vocabulary

if TYPE_CHECKING:
    from .generation.verb_form import VerbForms
    from .modeling.seq2seq import Seq2SeqModel
    from .tokenization.tokenizer import Tokenizer


@dataclass(frozen=True)
class Architecture:
    name: str
    tasks: tuple[Task, ...]

    def create_model(self, config: dict[str, int]) -> "Seq2SeqModel":
        module = self._import_module("model")
        if unknown_keys := config.keys() - module.CONFIG_CLASS.__dataclass_fields__:
            raise InputError(
                f"{self.name} has no size called {min(unknown_keys)}; its config has "
                f"{', '.join(module.CONFIG_CLASS.__dataclass_fields__)}"
            )
        return module.MODEL_CLASS(module.CONFIG_CLASS(**config))

    def create_tokenizer(
        self,
        vocabulary: Vocabulary,
        task: Task,
        verb_forms: "VerbForms | None" = None,
        reads_context: bool = False,
    ) -> "Tokenizer":
        if reads_context:
            return self._import_module("context_tokenizer").ContextTokenizer(
                vocabulary, task, verb_forms
            )
        return self._import_module("tokenizer").TOKENIZER_CLASS(vocabulary, task, verb_forms)

    def _import_module(self, module_name: str) -> Any:
        return import_module(f".{self.name.replace('-', '_')}.{module_name}", __package__)


ARCHITECTURES = {
    architecture.name: architecture
    for architecture in (
        Architecture("default", ("name", "comment")),
        Architecture("code2vec", ("name",)),
        Architecture("code2seq", ("name",)),
        Architecture("extreme", ("name",)),
        Architecture("sequence-gnn", ("name",)),
        Architecture("char-cnn", ("comment",)),
    )
}


def get_architecture(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise InputError(
            f"unknown architecture '{name}': expected one of {', '.join(ARCHITECTURES)}"
        )
    return ARCHITECTURES[name]
