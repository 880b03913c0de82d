import math
import random

import pytest
from namelens.summarizers.calibration import Calibration, extract_summary_features
from namelens.summarizers.neural import get_name_features
from namelens.summarizers.tokenization.encoding import Encoding
from namelens.syntax.context import MethodInput
from namelens.syntax.languages import LANGUAGES
from namelens.training.calibration import fit_calibration, select_verb_forms


def test_fit_recovers_the_generating_parameters():
    rng, expected = random.Random(0), Calibration(0.5, -1.0, [0.8, 0.0])
    scores = [-3 * rng.random() for _ in range(8000)]
    features = [(3 * rng.random(), 3 * rng.random()) for _ in scores]
    is_correct = [rng.random() < expected(*row) for row in zip(scores, features, strict=True)]
    fitted = fit_calibration(scores, is_correct, features)
    assert [fitted.slope, fitted.intercept, *fitted.weights] == pytest.approx(
        [0.5, -1, 0.8, 0], abs=0.15
    )


def test_verb_form_is_the_most_frequent_one_of_each_language():
    summaries = {
        "java": ["Opens the jar", "Opens the lid", "Open the oven", "Bytes of jam"],
        "python": ["Open the jar", "Open a lid", "Opens the oven"],
    }
    expected = {"verbs": ["open"], "is_imperative": {"java": False, "python": True}}
    assert select_verb_forms(summaries) == expected


def test_calibration_without_weights_ignores_extra_features():
    assert Calibration(slope=1, intercept=0)(math.log(0.3), (5, 7)) == pytest.approx(0.3)


def test_summary_features_count_a_shared_word_once():
    encoding = Encoding.from_rows([[0]], False, identifiers=("fillTheJar", "grams", "lid"))
    features = extract_summary_features("Fill the jar with jam, up to the jar's rim.", encoding)
    assert features == pytest.approx((math.log(1 + len("fill") + len("jar")), math.log(1 + 3)))


def test_existing_docstring_does_not_change_the_probability(model):
    undocumented = "def fill_jar(jar, grams):\n    jar.held += grams\n"
    documented = undocumented.replace(":\n", ':\n    """Fill the jar with the given amount."""\n')
    baseline, actual = model.suggest_comments([undocumented, documented], "python")
    assert (baseline.text, baseline.probability) == (actual.text, pytest.approx(actual.probability))


def test_each_language_has_its_own_calibration_feature():
    features = [get_name_features(MethodInput("", language)) for language in LANGUAGES]
    assert features == [[0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
