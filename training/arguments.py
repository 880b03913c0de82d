"""The options of a training run and their defaults, shared by both entry points."""

from dataclasses import dataclass, field

from ..common.errors import InputError
from ..summarizers.storage import ModelInfo

LEARNING_RATE = 0.004
FINE_TUNING_LEARNING_RATE = 0.001
BATCHES_PER_STEP = {"cpu": 8, "cuda": 4}
_WIDTH_MULTIPLE = 8


@dataclass(frozen=True)
class TrainingArguments:
    """Options of one run. Construction raises `InputError` for a value out of range."""

    minutes: float = 60
    """Time budget of the whole run, including the time before a resume."""
    steps: int | None = None
    """Maximum number of optimizer steps. A run that ends at this limit is reproducible."""
    learning_rate: float | None = None
    """Peak learning rate; None selects the default. See `peak_learning_rate`."""
    batches: int | None = None
    """Batches per optimizer step, over all processes; None selects `BATCHES_PER_STEP`."""
    batch_size: int | None = None
    """Mean examples per batch; None selects the default for the architecture and device."""
    dropout: float | None = None
    """Dropout probability; None keeps that of the architecture."""
    weight_decay: float = 0.1
    compile: bool = False
    """Whether to apply `torch.compile`."""
    config: dict[str, int] = field(default_factory=dict)
    """Overrides of the model config, such as `width`."""
    pretrained: ModelInfo | None = None
    """Model to fine-tune. It determines the architecture, model config and vocabulary."""

    def __post_init__(self) -> None:
        minimums = {
            "minutes": 0.01,
            "steps": 1,
            "learning_rate": 0,
            "batches": 1,
            "batch_size": 1,
            "dropout": 0,
            "weight_decay": 0,
        }
        for name, minimum in minimums.items():
            if (value := getattr(self, name)) is not None and not value >= minimum:
                option = name.replace("_", "-")
                raise InputError(f"--{option} is {value}, but must be at least {minimum}")
        if self.dropout is not None and self.dropout >= 1:
            raise InputError(f"--dropout is {self.dropout}, but must be less than 1")
        self._check_config()

    def _check_config(self) -> None:
        pretrained = self.pretrained
        if pretrained and "sizes" not in pretrained.settings:
            raise InputError(f"cannot fine-tune {pretrained.name}: it is an external model")
        for name, value in self.config.items():
            if not isinstance(value, int) or value < 1:
                raise InputError(f"{name} is {value!r}, but must be an integer of at least 1")
            if name == "width" and value % _WIDTH_MULTIPLE:
                raise InputError(f"width is {value}, but must be a multiple of {_WIDTH_MULTIPLE}")
            if pretrained and value != (expected := pretrained.settings["sizes"].get(name)):
                raise InputError(
                    f"{name} is {value}, but {pretrained.name} has {expected}; "
                    "--from keeps the model config, so omit the option"
                )

    @property
    def peak_learning_rate(self) -> float:
        """`learning_rate`, or the default for fine-tuning or for training from scratch."""
        if self.learning_rate is not None:
            return self.learning_rate
        return FINE_TUNING_LEARNING_RATE if self.pretrained else LEARNING_RATE
