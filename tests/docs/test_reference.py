"""The reference pages name all that there is, and their links lead somewhere."""

import re

import pytest
from helpers import ROOT

import semgram
from semgram import cli, limits
from semgram.grammar.lexicon import MAX_FRAMES, Style
from semgram.learning.statistical.buffers import MAX_CHUNKS
from semgram.learning.statistical.term_arrays import MAX_SYMBOLS
from semgram.notations import NOTATIONS

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def missing(names, page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)]


def test_the_commands_page_has_every_option():
    commands = [cli.semgram.get_command(None, name) for name in cli.semgram.list_commands(None)]
    assert not missing(
        [name for each in commands for p in each.params for name in p.opts if name[0] == "-"], "commands.md"
    )


def test_the_api_page_has_every_public_name():
    classes = (semgram.Grammar, semgram.Result, semgram.Reading, semgram.Evaluation, semgram.ExactLearner)
    assert not missing(
        [*semgram.__all__, *(name for each in classes for name in vars(each) if name[0] != "_")], "api.md"
    )


def test_the_other_pages_have_every_notation_and_option_of_open():
    assert not missing(NOTATIONS, "notations.md") + missing(Style._fields, "grammar-files.md")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"(?s)```.*?```|``.*?``|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        assert (target := page.parent / (path or page.name)).exists()
        if anchor:
            headings = re.findall("(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_paths_that_a_page_names_exist(page):
    paths = re.findall(
        r"(?<![\w/.])(?:benchmarks|docs|examples|src|tests)/[\w./-]*\w", page.read_text(encoding="utf-8")
    )
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_pages_that_the_source_names_exist():
    named = {
        path for file in ROOT.glob("src/**/*.py") for path in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))
    }
    assert named and [path for path in named if not (ROOT / path).exists()] == []


def stated_limits(page, heading):
    """The numbers in each row of the page's table, by the row's first cell."""
    section = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(heading)[2].partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]
    return [[int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*\d|\d", cell)] for _, cell in rows]


def test_the_stated_limits_are_those_of_the_code():
    assert stated_limits("limits.md", "# Limits") == [
        [limits.MAX_FILE_BYTES // 10**6],
        [limits.MAX_SENTENCE_WORDS, limits.MAX_SENTENCE_CHARACTERS],
        [limits.MAX_MEANING_CHARACTERS],
        [limits.MAX_TERM_SIZE, limits.MAX_NESTING],
        [limits.MAX_REDUCTION_STEPS],
        [limits.MAX_NESTING, limits.MAX_CATEGORY_SIZE],
        [MAX_FRAMES],
        [limits.MAX_READINGS],
        [limits.MAX_CHART_NODES],
        [limits.MAX_DEDUCTION_STEPS],
        [limits.MAX_GENERATION_STEPS, limits.MAX_SENTENCES],
        [limits.MAX_TEACHING_STEPS],
        [MAX_CHUNKS, MAX_SYMBOLS],
    ]


def test_the_stated_limits_of_trees_are_those_of_the_code():
    stated = stated_limits("trees.md", "## Limits")
    assert [*stated[:-1], stated[-1][:2]] == [
        [limits.MAX_MEANING_CHARACTERS],
        [limits.MAX_TREE_DEPTH],
        [limits.MAX_EXAMPLE_SIZE, limits.MAX_RULE_DEPTH, limits.MAX_EXAMPLE_CHILDREN],
        [limits.MAX_PAIR_WORDS],
        [limits.MAX_TREE_RULES, limits.MAX_TREE_RANK, limits.MAX_RULE_DEPTH, *[limits.MAX_PAIR_WORDS] * 2],
        [limits.MAX_TREE_RANK],
        [limits.MAX_TREE_STEPS],
        [limits.MAX_STAGE_STEPS, limits.MAX_LEARNING_STEPS],
    ]
