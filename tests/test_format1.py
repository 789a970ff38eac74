import json

import pytest
from format_fixtures import FOLDER, answers

RECORDED = json.loads((FOLDER / "answers.json").read_text())


def approximate(answer):
    return answer if isinstance(answer, bool) else [[text, pytest.approx(share, abs=0.002)] for text, share in answer]


@pytest.mark.parametrize("name", RECORDED)
def test_a_file_of_format_1_gives_the_answers_that_it_always_gave(name):
    assert any(RECORDED[name].values())
    assert answers(FOLDER / name, RECORDED[name]) == {text: approximate(each) for text, each in RECORDED[name].items()}


def test_an_answer_does_not_depend_on_the_sentences_before_it():
    path, sentences = FOLDER / "statistical.grammar.gz", list(RECORDED["statistical.grammar.gz"])
    assert answers(path, sentences) == answers(path, sentences[::-1])
