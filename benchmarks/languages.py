"""Random languages with Montague meanings, for measuring and testing the learners.

A language has made-up words and a random word order. Its sentences are built here, without semgram's grammars.
"""

import random
from collections.abc import Callable, Collection
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from semgram.notations import LOGIC
from semgram.terms import Term, apply

# The meanings of each class of words, with @ for the word's own constant, and the class's share of the vocabulary.
OPEN_CLASSES = {
    "name": ("@", 5),
    "noun": (r"\x.@(x)", 6),
    "verb": (r"\x.@(x)", 3),
    "transitive": (r"\y x.@(x,y)", 3),
    "ditransitive": (r"\y z x.@(x,y,z)", 0.5),
    "adjective": (r"\P x.(@(x) & P(x))", 2),
    "adverb": (r"\P x.@(P(x))", 0.5),
    "preposition": (r"\y P x.(P(x) & @(x,y))", 0.3),
    "attitude": (r"\p x.@(x,p)", 0.3),
}
CLOSED_CLASSES = {
    "determiner": [r"\P Q.exists x.(P(x) & Q(x))", r"\P Q.all x.(P(x) -> Q(x))", r"\P Q.-exists x.(P(x) & Q(x))"],
    "transitive": [r"\y x.(x = y)"],
    "negation": [r"\P x.-P(x)"],
    "relative": [r"\Q P x.(P(x) & Q(x))"],
    "gap": [r"\Q P x.(P(x) & Q(x))"],
    "quantifier": [r"\Q.all x.(person(x) -> Q(x))", r"\Q.exists x.Q(x)"],
    "connective": [r"\q p.(p & q)", r"\q p.(p | q)"],
}
# With "object", determiners also stand in objects, which takes a second category. With "homonym", some nouns are
# verbs too. The other options are classes of words; a "gap" opens a relative clause that lacks its object.
BASIC = ("adjective", "object")
RICH = (*BASIC, "adverb", "attitude", "homonym", "negation")
ORDERS = ("SVO", "SOV", "VOS", "OVS", "VSO", "OSV")  # in the last two, the subject splits the predicate
_SUBJECT = "_"  # its place among a predicate's words
_TAKE_OBJECT = LOGIC.read(r"\Q R x.Q(\y.R(y,x))")
_RAISE = LOGIC.read(r"\x P.P(x)")
_SWAP = LOGIC.read(r"\R x y.R(y,x)")


class Phrase(NamedTuple):
    words: tuple[str, ...]
    term: Term


class Language:
    def __init__(self, seed: int, size: int = 20, options: Collection[str] = BASIC, order: str = "") -> None:
        self.random, self.options = random.Random(seed), options
        self.order = order or ORDERS[seed % 4]
        spellings = ["".join(letters) for letters in product("bdfgklmpstvz", "aeiu", "bdgklmpstz", "aiu")]
        self.random.shuffle(spellings)
        self.classes: dict[str, list[Phrase]] = {name: [] for name in OPEN_CLASSES | CLOSED_CLASSES}
        used = ("name", "noun", "verb", "transitive", "determiner", *options)
        for name in filter(used.__contains__, CLOSED_CLASSES):
            self.classes[name] += [Phrase((spellings.pop(),), LOGIC.read(text)) for text in CLOSED_CLASSES[name]]
        shares = {name: share for name, (_, share) in OPEN_CLASSES.items() if name in used}
        left = size - sum(map(len, self.classes.values()))
        for name, share in shares.items():
            for number in range(max(2, round(left * share / sum(shares.values())))):
                term = LOGIC.read(OPEN_CLASSES[name][0].replace("@", f"{name}{number}"))
                self.classes[name].append(Phrase((spellings.pop(),), term))
        if "homonym" in options:
            self.classes["verb"][0] = self.classes["verb"][0]._replace(words=self.classes["noun"][0].words)
        self.head_first = {name: self.random.random() < 0.5 for name in (*self.classes, "complement")}
        self.head_first["transitive"] = self.order.index("V") < self.order.index("O")

    def pairs(self, count: int, shortest: int = 1, longest: int = 9) -> list[tuple[str, str]]:
        """Sentences of `shortest` to `longest` words, with their meanings. They may repeat."""
        found = []
        while len(found) < count:
            if shortest <= len((sentence := self._sentence(0.6 if shortest > 5 else 0.3)).words) <= longest:
                found.append((" ".join(sentence.words), LOGIC.write(sentence.term)))
        return found

    def readings(self, sentence: str) -> set[Term]:
        """Every meaning of a sentence, in a language with no options beyond the rich ones."""

        @cache
        def word(name: str, words: tuple[str, ...]) -> set[Term]:
            return {each.term for each in self.classes[name] if each.words == words}

        def headed(name: str, order: str, words: tuple[str, ...], rest: Callable) -> set[Term]:
            head, others = (words[:1], words[1:]) if self.head_first[order] else (words[-1:], words[:-1])
            return {apply(function, argument) for function in word(name, head) for argument in rest(others)}

        def noun(words: tuple[str, ...]) -> set[Term]:
            return word("noun", words) | headed("adjective", "adjective", words, noun)

        def quantifier(words: tuple[str, ...]) -> set[Term]:
            raised = {apply(_RAISE, name) for name in word("name", words)}
            return raised | headed("determiner", "determiner", words, noun)

        @cache
        def predicate(words: tuple[str, ...]) -> set[Term]:
            found = word("verb", words) | headed("attitude", "transitive", words, clause)
            found |= headed("adverb", "adverb", words, predicate) | headed("negation", "adverb", words, predicate)
            step, inside = 1 if self.head_first["transitive"] else -1, (_SUBJECT,) * (self.order[1] == "S")
            verb, rest = words[::step][:1], words[::step][1:]
            objects = quantifier(rest[len(inside) :][::step]) if rest[: len(inside)] == inside else ()
            return found | {apply(_TAKE_OBJECT, each, own) for each in objects for own in word("transitive", verb)}

        @cache
        def clause(words: tuple[str, ...]) -> set[Term]:
            return {
                apply(subject, term)
                for start, end in combinations(range(len(words) + 1), 2)
                for subject in quantifier(words[start:end])
                for rest in (words[:start] + words[end:], (*words[:start], _SUBJECT, *words[end:]))
                if _SUBJECT not in words and self._with_subject(rest, words[start:end]) == words
                for term in predicate(rest)
            }

        return clause(tuple(sentence.split()))

    def _sentence(self, growth: float) -> Phrase:
        if self._option(growth / 2, "connective"):
            first, word, second = self._clause(growth / 2), self._word("connective"), self._clause(growth / 2)
            return Phrase(first.words + word.words + second.words, apply(word.term, second.term, first.term))
        return self._clause(growth)

    def _clause(self, growth: float) -> Phrase:
        predicate, is_name = self._predicate(growth), self.random.random() < 0.5
        subject = self._word("name") if is_name else self._quantifier(growth)
        term = apply(predicate.term, subject.term) if is_name else apply(subject.term, predicate.term)
        return Phrase(self._with_subject(predicate.words, subject.words), term)

    def _predicate(self, growth: float) -> Phrase:
        if name := self._option(growth * 0.7, "adverb", "negation"):
            return self._apply(name, self._predicate(growth * 0.8), "adverb")
        if self._option(growth / 3, "attitude"):
            return self._apply("attitude", self._clause(growth / 2), "transitive")
        if self._option(0.2, "ditransitive"):
            return self._join(
                "transitive", self._apply("ditransitive", self._word("name"), "transitive"), self._word("name")
            )
        if self.random.random() < 0.4:
            return self._word("verb")
        verb, is_name = self._word("transitive"), not self._option(0.5, "object")
        object_ = self._word("name") if is_name else self._quantifier(growth)
        term = apply(verb.term, object_.term) if is_name else apply(_TAKE_OBJECT, object_.term, verb.term)
        first, second = (verb, object_) if self.head_first["transitive"] else (object_, verb)
        return Phrase((*first.words, *[_SUBJECT] * (self.order[1] == "S"), *second.words), term)

    def _with_subject(self, words: tuple[str, ...], subject: tuple[str, ...]) -> tuple[str, ...]:
        if _SUBJECT in words:
            return words[: words.index(_SUBJECT)] + subject + words[words.index(_SUBJECT) + 1 :]
        return subject + words if self.order.index("S") < self.order.index("V") else words + subject

    def _quantifier(self, growth: float) -> Phrase:
        return (
            self._word("quantifier")
            if self._option(0.3, "quantifier")
            else self._apply("determiner", self._noun(growth))
        )

    def _noun(self, growth: float) -> Phrase:
        name = self._option(growth, "adjective", "adjective", "preposition", "relative", "gap")
        if name == "adjective":
            return self._apply(name, self._noun(growth))
        if name == "gap":
            verb, subject = self._word("transitive"), self._word("name")
            complement = Phrase(self._with_subject(verb.words, subject.words), apply(_SWAP, verb.term, subject.term))
        elif name:
            complement = self._word("name") if name == "preposition" else self._predicate(growth / 2)
        else:
            return self._word("noun")
        return self._join(name, self._apply(name, complement, "complement"), self._noun(growth / 2))

    def _option(self, chance: float, *names: str) -> str:
        offered = [name for name in names if name in self.options]
        return self.random.choice(offered) if offered and self.random.random() < chance else ""

    def _word(self, name: str) -> Phrase:
        return self.random.choice(self.classes[name])

    def _apply(self, name: str, argument: Phrase, order: str = "") -> Phrase:
        return self._join(order or name, self._word(name), argument)

    def _join(self, order: str, head: Phrase, other: Phrase) -> Phrase:
        words = head.words + other.words if self.head_first[order] else other.words + head.words
        return Phrase(words, apply(head.term, other.term))
