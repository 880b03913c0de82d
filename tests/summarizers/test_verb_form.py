import numpy as np
import pytest
from namelens.summarizers.default.tokenizer import SubtokenTokenizer
from namelens.summarizers.generation.verb_form import VerbForm
from namelens.summarizers.tokenization.vocabulary import MAX_OOV_TOKENS, SPECIAL_TOKENS, Vocabulary
from namelens.training.calibration import find_leading_verbs

VOCABULARY = Vocabulary(
    [*SPECIAL_TOKENS, *"open opens seal shuts post posts stir the jar and -".split()]
)
VERBS = ["open", "seal", "post", "stir", "shut"]
VERB_FORMS = {
    "java": VerbForm(VOCABULARY, VERBS, False),
    "python": VerbForm(VOCABULARY, VERBS, True),
}
TOKENIZER = SubtokenTokenizer(VOCABULARY, "comment", VERB_FORMS)
CODE = {"java": "void f() { stirs(); }", "python": "def f(): shut()"}


def constrain_first_word(language, **probabilities):
    encoding, constraints = (
        TOKENIZER.encode(CODE[language], language),
        TOKENIZER.create_constraints(),
    )
    row = np.zeros((1, len(VOCABULARY) + MAX_OOV_TOKENS), np.float32)
    token_ids = VOCABULARY.encode(list(probabilities), encoding.oov_tokens)
    row[0, token_ids] = list(probabilities.values())
    constrained = constraints.apply(row, [()], [constraints.create_context(encoding)])[0, token_ids]
    return pytest.approx(constrained.tolist())


def test_the_required_form_gets_the_probability_of_both_forms():
    assert constrain_first_word("java", open=0.3, opens=0.2, the=0.4) == [0, 0.5, 0.4]
    assert constrain_first_word("python", open=0.3, opens=0.2, the=0.4) == [0.5, 0, 0.4]


def test_out_of_vocabulary_forms_are_merged():
    assert constrain_first_word("java", stir=0.3, stirs=0.1) == [0, 0.4]
    assert constrain_first_word("python", shuts=0.3, shut=0.1) == [0, 0.4]


def test_a_word_that_is_unlikely_as_a_verb_is_not_merged():
    assert constrain_first_word("java", post=0.9, posts=0.001) == [0.9, 0.001]


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        ("seal the jar", "Seals the jar."),
        ("seal and open the jar", "Seal and open the jar."),
        ("seal - jar", "Seal-jar."),
    ],
)
def test_a_form_without_a_token_round_trips(words, sentence):
    encoding, token_ids = (
        TOKENIZER.encode(CODE["java"], "java"),
        tuple(VOCABULARY.encode(words.split(), ())),
    )
    assert TOKENIZER.decode(token_ids, encoding) == sentence
    assert TOKENIZER.encode_label(sentence, encoding) == token_ids


def test_leading_verbs_exclude_nouns_and_rare_errors():
    summaries = 2 * ["Seals the jar", "Jars of jam", "As the jam cools", "Setups the stove"]
    assert find_leading_verbs([*summaries, *20 * ["Setup the stove"], "Stirs the jam"]) == ["seal"]


def test_the_bundled_model_uses_the_verb_form_of_each_language(model):
    verbs = "create parse load send update delete validate reset encode register".split()
    for language, template, ending in [
        ("java", "void {0}Order(Order order) {{ backend.{0}(order); }}", "s"),
        ("cpp", "void {0}Order(Order& order) {{ backend_->{0}(order); }}", ""),
        ("python", "def {0}_order(self, order):\n    self.backend.{0}(order)", ""),
    ]:
        sentences = model.comment([template.format(verb) for verb in verbs], language)
        first_words = [sentence.split()[0].lower() for sentence in sentences]
        # The model may choose another verb for a few functions, but never the other form.
        endings = [
            word.removeprefix(verb)
            for word, verb in zip(first_words, verbs, strict=True)
            if word.startswith(verb)
        ]
        assert len(endings) >= 7 and set(endings) == {ending}, sentences
