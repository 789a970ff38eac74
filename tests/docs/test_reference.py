"""The reference pages name all that there is, and their links lead somewhere."""

import re

import pytest
from helpers import ROOT

import semgram
from semgram import cli
from semgram.grammar.lexicon import Style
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
