import sys

import pytest
from namelens.cli.app import app
from namelens.summarizers import InputError
from namelens.summarizers.storage import find_model
from namelens.training import fit, pipeline
from namelens.training.arguments import TrainingArguments
from namelens.training.checkpoint import RunState


@pytest.mark.parametrize(
    ("options", "learning_rate"),
    [
        ("", 0.004),
        ("--from default", 0.001),
        ("--learning-rate 0 --minutes 2 --steps 3 --batches 4 --batch-size 5", 0),
        ("--dropout 0.2 --weight-decay 0.3 --compile", 0.004),
    ],
)
def test_both_entry_points_build_equal_arguments(tmp_path, monkeypatch, options, learning_rate):
    calls = []

    def record_arguments(source, output_directory, arguments, *_):
        calls.append(arguments)
        return RunState("test")

    monkeypatch.setattr(pipeline, "train_model", record_arguments)
    monkeypatch.setattr(fit, "train_on_dataset", record_arguments)
    (tmp_path / "corpus.json").write_text('{"format": 1}')
    command_line = [str(tmp_path), "model", *options.split()]
    app(["train", *command_line], standalone_mode=False)
    monkeypatch.setattr(sys, "argv", ["fit", *command_line])
    fit.main()
    cli_arguments, module_arguments = calls
    assert cli_arguments == module_arguments
    assert cli_arguments.peak_learning_rate == learning_rate


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 0}, "--minutes is 0, but must be at least 0.01"),
        ({"batch_size": -1}, "--batch-size is -1, but must be at least 1"),
        ({"dropout": 1}, "--dropout is 1, but must be less than 1"),
        ({"config": {"width": 12}}, "width is 12, but must be a multiple of 8"),
        ({"config": {"encoder_layers": "2"}}, "encoder_layers is '2', but must be an integer"),
    ],
)
def test_out_of_range_value_is_rejected(options, message):
    with pytest.raises(InputError, match=message):
        TrainingArguments(**options)


def test_fine_tuning_cannot_change_the_model_config():
    with pytest.raises(InputError, match="width is 512, but default has 256"):
        TrainingArguments(config={"width": 512}, pretrained=find_model("default"))
