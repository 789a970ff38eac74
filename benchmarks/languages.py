"""Random languages with Montague meanings, for measuring and testing the learners.

A language has made-up words and a random word order. Its sentences are built here, without semgram's grammars.
"""

import random
from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from semgram.notations import LOGIC
from semgram.terms import Term, apply

# The meanings of each class of words, with @ for the word's own constant, and the class's share of the vocabulary.
OPEN_CLASSES = {
    "name": ("@", 5),
    "noun": (r"\x.@(x)", 6),
    "verb": (r"\x.@(x)", 3),
    "transitive": (r"\y x.@(x,y)", 3),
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
}
# With "object", determiners also stand in objects, which takes a second category. With "homonym", some nouns are
# verbs too. The other options are classes of words.
BASIC = ("adjective", "object")
RICH = (*BASIC, "adverb", "attitude", "homonym", "negation")
_TAKE_OBJECT = LOGIC.read(r"\Q R x.Q(\y.R(y,x))")


class Phrase(NamedTuple):
    words: tuple[str, ...]
    term: Term


class Language:
    def __init__(self, seed: int, size: int = 20, options: Collection[str] = BASIC) -> None:
        self.random, self.options = random.Random(seed), options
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
        self.head_first = {name: self.random.random() < 0.5 for name in (*self.classes, "subject", "complement")}

    def pairs(self, count: int, shortest: int = 1, longest: int = 9) -> list[tuple[str, str]]:
        """Sentences of `shortest` to `longest` words, with their meanings. They may repeat."""
        found = []
        while len(found) < count:
            if shortest <= len((sentence := self._sentence(0.6 if shortest > 5 else 0.3)).words) <= longest:
                found.append((" ".join(sentence.words), LOGIC.write(sentence.term)))
        return found

    def _sentence(self, growth: float) -> Phrase:
        predicate = self._predicate(growth)
        if self.random.random() < 0.5:
            return self._join("subject", predicate, self._word("name"))
        subject = self._apply("determiner", self._noun(growth))
        return Phrase(self._join("subject", predicate, subject, False).words, apply(subject.term, predicate.term))

    def _predicate(self, growth: float) -> Phrase:
        if name := self._option(growth * 0.7, "adverb", "negation"):
            return self._apply(name, self._predicate(growth * 0.8), "adverb")
        if self._option(growth / 3, "attitude"):
            return self._apply("attitude", self._sentence(growth / 2), "transitive")
        if self.random.random() < 0.4:
            return self._word("verb")
        if not self._option(0.5, "object"):
            return self._apply("transitive", self._word("name"))
        verb, object_ = self._word("transitive"), self._apply("determiner", self._noun(growth))
        return Phrase(
            self._join("transitive", verb, object_, False).words, apply(_TAKE_OBJECT, object_.term, verb.term)
        )

    def _noun(self, growth: float) -> Phrase:
        name = self._option(growth, "adjective", "adjective", "preposition", "relative")
        if name == "adjective":
            return self._apply(name, self._noun(growth))
        if name:
            complement = self._word("name") if name == "preposition" else self._predicate(growth / 2)
            return self._join(name, self._apply(name, complement, "complement"), self._noun(growth / 2))
        return self._word("noun")

    def _option(self, chance: float, *names: str) -> str:
        offered = [name for name in names if name in self.options]
        return self.random.choice(offered) if offered and self.random.random() < chance else ""

    def _word(self, name: str) -> Phrase:
        return self.random.choice(self.classes[name])

    def _apply(self, name: str, argument: Phrase, order: str = "") -> Phrase:
        return self._join(order or name, self._word(name), argument)

    def _join(self, order: str, head: Phrase, other: Phrase, applies: bool = True) -> Phrase:
        words = head.words + other.words if self.head_first[order] else other.words + head.words
        return Phrase(words, apply(head.term, other.term) if applies else head.term)
