"""The compiled chart with features and no beam, against a list of all derivations whose features are spelled out."""

import math
import random
from collections import Counter
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import pytest
from helpers import term

from semgram.data.spelling import STEM_LENGTH
from semgram.grammar.categories import LEFT, RIGHT, Slash, slashes
from semgram.grammar.families import template_name
from semgram.grammar.fitted import EDGE, FEATURE_NAMES, Fitted, Ranker
from semgram.grammar.lexicon import FILLER, TEXT, Entry, Frame, Lexicon, Name, OpenClass, Rule, Start, Style
from semgram.kernels.weights import with_room
from semgram.parsing.compiled import NO_BEAM, Chart
from semgram.parsing.compiled_lexicon import CompiledLexicon
from semgram.parsing.encoding import Encoder
from semgram.parsing.features import Weights
from semgram.parsing.heads import heads_of
from semgram.parsing.lookup import GOAL_CATEGORY, INFERRED, NAME, Lookup
from semgram.parsing.vocabulary import UNKNOWN
from semgram.terms import constant, fill

WIDE = 1e4  # a margin that prunes only what is impossible
VERB_PHRASE, MODIFIER = Slash("S", LEFT, "NP"), Slash("N", RIGHT, "N")
VERB, PREPOSITION = Slash(VERB_PHRASE, RIGHT, "NP"), Slash(Slash("N", LEFT, "N"), RIGHT, "NP")


def frame(family, category, text, weight):
    return Frame(family, category, fill(term(text), {constant("gap"): FILLER}), weight)


LEXICON = Lexicon(
    entries=[
        Entry("sees", VERB, term(r"\y x.see(x,y)"), -0.1),
        Entry("goat", "N", term(r"\x.goat(x)"), -0.2),
        Entry("old", "N", term(r"\x.old(x)"), -0.3),
        Entry("next to", PREPOSITION, term(r"\y P x.(P(x) & near(x,y))"), -0.1),
        Entry("says", Slash(VERB_PHRASE, RIGHT, "Text"), term(r"\y x.say(x,y)"), 0.2),
        Entry("a", Slash("NP", RIGHT, "N"), term(r"\P.one(\x.P(x))"), 0.1),
    ],
    starts=[Start("S", weight=-0.1), Start("N", term(r"\P.list(\x.P(x))"), -0.4), Start("NP", weight=-0.6)],
    rules=[
        Rule("N", "NP", term(r"\P.the(\x.P(x))"), -0.5),
        Rule("N", MODIFIER, term(r"\P Q x.(P(x) & Q(x))"), -0.3),
        Rule("NP", MODIFIER, term(r"\y P x.(P(x) & own(y,x))"), -0.7),
    ],
    frames=[
        frame("verb", VERB, r"\y x.gap(x,y)", -0.2),
        frame("verb", VERB_PHRASE, r"\x.gap(x,x)", -0.8),
        frame("noun", "N", r"\x.gap(x)", -0.1),
        frame("noun", MODIFIER, r"\P x.(gap(x) & P(x))", -0.6),
        frame("person", "NP", "gap", -0.1),
        frame("message", "Text", "gap", -0.2),
    ],
    families={constant("see"): "verb", constant("goat"): "noun", constant("old"): "noun"},
    names=[Name("ann", "person", constant("ann"), -0.2), Name("bob smith", "person", constant("bob"), -0.3)],
    open_classes=[OpenClass("message", TEXT, -0.5, Style(longest=3))],
    skips={"please": -0.2, "a": -0.5, "old": -1.0, "to": -0.9},
    fitted=Fitted(Ranker()),
)
SENTENCES = [
    "please ann sees a old goat please",
    "old goat next to bob smith",
    "ann old goat sees please bob smith",
    "ann says please, feed goat",
    "a goat says to ann please",
    "ann says feed a please",
]


class Phrase(NamedTuple):
    """A derivation, with what its parent's features see of it."""

    category: object
    start: int
    end: int
    score: float  # of its statements and skips, without the features
    features: list
    template: str
    shape: str
    filler: str
    slots: list  # for each argument that it still takes: the position, the roles, the slot and whether it is a clause
    head: tuple  # the symbol, its class and its rank
    members: frozenset
    starts_skipped: bool


def feature(name, *atoms, at=0):
    """A list of the feature as the ranker names it, or an empty list if one of its last two atoms is missing."""
    *first, left, right = map(str, atoms)
    return [(f"{name}{at or ''}", "\t".join([*filter(None, first), left]), right)] if left and right else []


class Enumeration:
    """Every derivation of a sentence. Only lexical lookup and the outlines of terms are the parser's own."""

    def __init__(self, lexicon, text):
        self.lexicon, self.lookup = lexicon, Lookup(lexicon)
        tokens = lexicon.tokeniser().tokens(text)
        self.sentence, self.typed = self.lookup.sentence(text, tokens), [token.word for token in tokens]
        self.marks = {at: text[tokens[at - 1].end : tokens[at].start].strip()[:1] for at in range(1, len(tokens))}
        self.phrases = cache(self._phrases)

    def derivations(self):
        length, starts = len(self.typed), [each for each in self.leaves(0, 0) if each.category.result == GOAL_CATEGORY]
        return [
            whole
            for end in range(1, length + 1)
            for phrase in self.applications(starts, self.phrases(0, end), RIGHT)
            for whole in self.skipping(phrase, end, length)
        ]

    def _phrases(self, start, end):
        found = [
            phrase._replace(start=start, starts_skipped=start < middle)
            for middle in range(start, end)
            for leaf in self.leaves(middle, end)
            for phrase in self.skipping(leaf, start, middle)
        ]
        for middle in range(start + 1, end):
            left, right = self.phrases(start, middle), self.phrases(middle, end)
            found += self.applications(left, right, RIGHT) + self.applications(right, left, LEFT)
        for kind in (str, Slash):  # a rule that gives a basic category may feed one that gives a function
            rules = [each for each in self.leaves(0, 0) if each.category.result != GOAL_CATEGORY]
            found += self.applications([each for each in rules if isinstance(each.category.result, kind)], found, RIGHT)
        return found

    def word(self, at):
        if not 0 <= at < len(self.typed):
            return EDGE
        return self.typed[at] if self.typed[at] in self.lexicon.skips else UNKNOWN

    def stem(self, at):
        if not 0 <= at < len(self.typed):
            return EDGE
        families = [f"<{name.family}>" for name in self.lexicon.names if name.phrase == self.typed[at]]
        return families[0] if families else self.typed[at][:STEM_LENGTH]

    def kind(self, at):
        if self.word(at) != UNKNOWN:
            return str(int(self.lexicon.skips[self.typed[at]]))
        return "name" if self.lookup.vocabulary.has_meaning(self.typed[at], False) else UNKNOWN

    def class_of(self, symbol):
        return f"<{self.lexicon.families.get(symbol, '')}>"

    def skipping(self, phrase, start, end):
        """A list of the phrase with these words skipped, or an empty list if one of them cannot be."""
        for at in range(start, end):
            weight, word = self.lookup.vocabulary.skip_weight(self.typed[at], False), self.word(at)
            if weight is None:
                return []
            found = feature("skip", 1, word) + feature("skip-kind", 1, self.kind(at))
            found += feature("skip-stem", 1, self.stem(at))
            found += feature("skip-previous", word, self.word(at - 1)) + feature("skip-next", word, self.word(at + 1))
            phrase = phrase._replace(score=phrase.score + weight, features=phrase.features + found)
        return [phrase]

    def leaves(self, start, end):
        return [
            self.leaf(group, lexeme, self.lookup.rows[row], start, end)
            for first, last, group in self.sentence.groups
            for lexeme in group.lexemes
            if (0 < end - start <= lexeme.filler.style.longest if group.is_anywhere else (first, last) == (start, end))
            for bit, row in enumerate(lexeme.rows)
            if not lexeme.hidden >> bit & 1
        ]

    def leaf(self, group, lexeme, row, start, end):
        filler = kind = f"<{lexeme.family}>" if lexeme.family else ""
        if lexeme.filler and not lexeme.family:
            filler, kind = lexeme.filler.label, self.class_of(lexeme.filler)
        word, stem = (filler, "") if lexeme.source in (NAME, TEXT) else (group.word, group.word[:STEM_LENGTH])
        template, shape = template_name(row.category, row.template), str(row.category)
        sketch, source = heads_of(row.template, len(slashes(row.category)), frozenset()), f"<{lexeme.source}>"

        def label(symbol):
            return filler if symbol is FILLER else symbol.label

        found = feature("bias", 1, source) + feature("inferred", word, filler) * (lexeme.source == INFERRED)
        atoms = [template, shape, *(symbol.label for symbol in sketch.symbols if symbol is not FILLER)]
        if lexeme.source == TEXT:
            found += self.text_features(filler, source, start, end)
        else:
            atoms.append(filler)
        for atom in atoms:
            found += feature("bias", 1, atom)
            if start < end:
                found += feature("word", word, atom) + feature("stem", stem, atom) + self.window(atom, start, end)
                found += feature("previous", self.word(start - 1), atom) + feature("next", self.word(end), atom)
        found += feature("bias", filler, template, at=1) + feature("key-shape", filler, shape)
        found += feature("class-template", kind, template)
        found += feature("previous-entry", self.word(start - 1), filler, template)
        found += feature("next-entry", self.word(end), filler, template)

        slots = []
        for position, (slot, slash) in enumerate(zip(sketch.slots, slashes(row.category), strict=True)):
            # An argument that stands under no symbol has the role of being modified, from the left or the right.
            modified = filler if FILLER in sketch.symbols else template, 6 if slash.direction == LEFT else 7
            roles = [(label(symbol), place) for symbol, place in slot.roles] or [modified]
            slots.append((position, roles, slot, slash.result == GOAL_CATEGORY))
        head = "", "", sketch.head_rank
        if sketch.head:
            head = label(sketch.head), kind if sketch.head is FILLER else self.class_of(sketch.head), sketch.head_rank
        members = frozenset(label(each) for each in sketch.members if each is not FILLER or lexeme.source != TEXT)
        score = row.statement.weight + lexeme.score
        return Phrase(row.category, start, end, score, found, template, shape, filler, slots, head, members, False)

    def window(self, atom, start, end):
        before = [each for at in range(start - 3, start) for each in feature("before", self.stem(at), atom)]
        return before + [each for at in range(end, end + 3) for each in feature("after", self.stem(at), atom)]

    def text_features(self, family, source, start, end):
        word, stem, mark = self.word, self.stem, lambda at: self.marks.get(at, "")
        found = feature("bias", 1, family) + self.window(family, start, end)
        for kind in (family, source):
            found += feature("length", end - start, kind)
            found += feature("first", word(start), kind) + feature("first", stem(start), kind, at=1)
            found += feature("last", word(end - 1), kind) + feature("last", stem(end - 1), kind, at=1)
            found += feature("first", mark(start), kind, at=2) + feature("last", mark(end), kind, at=2)
            found += feature("previous", word(start - 1), kind)
            found += feature("previous", word(start - 2), word(start - 1), kind, at=1)
            found += feature("previous", word(start - 1), word(start), kind, at=2)
            found += feature("next", word(end), kind) + feature("next", stem(end + 1), word(end), kind, at=1)
        for at in range(start, end):
            found += feature("inside", word(at), family) + feature("inside", word(at), source)
            found += feature("inside", stem(at), family, at=1) + feature("inside", mark(at), source, at=2)
            found += feature("inside", self.typed[at][-2:], family, at=3)
            found += feature("inside", self.kind(at), source, at=4)
        return found

    def applications(self, functions, arguments, direction):
        return [
            self.application(function, argument)
            for function in functions
            if isinstance(function.category, Slash) and function.category.direction == direction
            for argument in arguments
            if argument.category == function.category.argument
        ]

    def application(self, function, argument):
        _, _, slot, _ = function.slots[0]
        is_first = function.start < function.end <= argument.start
        takes_head = slot.passes_head and argument.head[2] >= function.head[2]
        return function._replace(
            category=function.category.result,
            start=function.start if is_first else argument.start,
            end=max(function.end, argument.end),
            score=function.score + argument.score,
            features=function.features + argument.features + self.link_features(function, argument),
            slots=function.slots[1:],
            head=argument.head if takes_head else function.head,
            members=function.members | argument.members if slot.passes_members else function.members,
            starts_skipped=(function if is_first else argument).starts_skipped,
        )

    def link_features(self, function, argument):
        (position, roles, slot, is_clause), (head, head_class, _) = function.slots[0], argument.head
        start, end, first, own_head = argument.start, argument.end, self.word(argument.start), function.head[0]
        (role, place), template, shape = roles[0], function.template, function.shape
        of_slot = [
            ("shape-length", shape, end - start if end - start < 5 else 4 if end - start == 5 else 5),
            ("shape-template", shape, argument.template),
            ("slot-first", template, first),
            ("slot-last", template, self.word(end - 1)),
            ("slot-before", template, self.word(start - 1)),
            ("slot-after", template, self.word(end)),
            ("slot-idle", template, first if argument.starts_skipped else 1),
            ("slot-template", template, argument.template),
            ("slot-class", template, head_class),
            ("head-template", template, own_head, argument.template),
            ("template-head", template, own_head, head_class),
            ("first-head", template, first, head),
        ]
        of_role = [
            ("role-first", role, first),
            ("role-head", role, head),
            ("role-class", role, head_class),
            ("role-template", role, argument.template),
            ("role-sibling", role, own_head, head),
            *(("role-member", role, member) for member in argument.members),
        ]
        found = feature("opening-head", first, head)
        found += [each for atoms in of_slot for each in feature(*atoms, at=position)]
        found += [each for atoms in of_role for each in feature(*atoms, at=place)]
        if len(roles) > 1:
            found += feature("role-head", roles[-1][0], head, at=roles[-1][1])
        for ours in function.members if slot.passes_members else ():
            found += [each for theirs in argument.members for each in feature("members", ours, theirs)]
        for at in range(start, len(self.typed)) if is_clause else ():
            for symbol in (head, own_head):
                found += feature("clause", self.word(at), symbol) + feature("clause", self.stem(at), symbol, at=1)
        return found


@cache
def derivations_of(text):
    return Enumeration(LEXICON, text).derivations()


@cache
def weighted_lexicon():
    """The lexicon with a random weight on each feature of each derivation."""
    chance, weights = random.Random(0), {}
    features = {each for text in SENTENCES for phrase in derivations_of(text) for each in phrase.features}
    for name, first, last in sorted(features):
        weights.setdefault((name, first), {})[last] = round(chance.gauss(0, 0.05), 3)
    return replace(LEXICON, fitted=Fitted(Ranker(weights)))


def scores_of(text):
    weights = weighted_lexicon().fitted.ranker.weights
    return [
        phrase.score + sum(weights[name, first][last] for name, first, last in phrase.features)
        for phrase in derivations_of(text)
    ]


def chart_of(text):
    """The filled chart, its compiled lexicon and its tokens."""
    compiled, chart = CompiledLexicon(Lookup(weighted_lexicon())), Chart()
    sentence = compiled.lookup.sentence(text, LEXICON.tokeniser().tokens(text))
    tokens, lexemes, _ = Encoder(compiled, is_learning=True).encode(sentence)
    assert chart.run(compiled.model, compiled.categories, tokens, lexemes, NO_BEAM, WIDE)
    return chart, compiled, tokens


def test_the_sentences_use_every_kind_of_feature():
    used = {name.rstrip("01234567") for name, _ in weighted_lexicon().fitted.ranker.weights}
    assert used == {name.rstrip("01234567") for name in FEATURE_NAMES} - {"own"}  # that is a statement's own weight


@pytest.mark.parametrize("text", SENTENCES)
def test_the_chart_sums_and_maximises_over_all_derivations(text):
    chart, scores = chart_of(text)[0], scores_of(text)
    assert len(scores) > 1
    assert chart.best_score() == pytest.approx(max(scores), abs=1e-5)
    assert chart.log_total() == pytest.approx(math.log(sum(map(math.exp, scores))), abs=1e-5)


@pytest.mark.parametrize("text", SENTENCES)
def test_the_gradient_is_the_expected_count_of_each_feature(text):
    (chart, compiled, tokens), expected = chart_of(text), Counter()
    for phrase, score in zip(derivations_of(text), scores_of(text), strict=True):
        for each in phrase.features:
            expected[each] += math.exp(score - chart.log_total())
    table = with_room(compiled.model.weights.table, 1000)
    weights = Weights(table, compiled.model.weights.touched.repeat(len(table)))
    chart.add_gradient(compiled.model._replace(weights=weights), tokens, 1.0)
    table["value"] = table["gradient"]
    found = {(*key, last): count for key, row in compiled.features_of(table, 0).items() for last, count in row.items()}
    # The chart leaves out the edges whose posterior is tiny.
    assert found == pytest.approx(dict.fromkeys(found, 0) | expected, abs=0.02)
