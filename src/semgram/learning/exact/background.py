"""What the learner is given before the first pair: rules, names and the entries of a lexicon to start from."""

from collections import defaultdict

from semgram.data.corpus import Example
from semgram.data.tokens import Token, is_punctuation, tokenise
from semgram.errors import LearningError
from semgram.grammar.families import implied_entries
from semgram.grammar.lexicon import Lexicon
from semgram.grammar.unification import VARIABLE_MARK
from semgram.learning.exact.senses import Pair, Sense
from semgram.limits import MAX_SENTENCE_WORDS


class Background:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._marks = {entry.phrase for entry in lexicon.entries if is_punctuation(entry.phrase)}
        # The names of a family without frames have a meaning, and share a category that is still to be learned.
        framed = {frame.family for frame in lexicon.frames}
        unframed = [name for name in lexicon.names if name.family not in framed]
        families = sorted({name.family for name in unframed})
        self.families = {family: f"{VARIABLE_MARK}-{number:07}" for number, family in enumerate(families)}
        senses = defaultdict[str, dict[Sense, None]](dict)
        for entry in (*lexicon.entries, *implied_entries(lexicon)):
            senses[self._key(entry.phrase)][Sense(entry.category, entry.term)] = None
        for name in unframed:
            senses[self._key(name.phrase)][Sense(self.families[name.family], name.filler)] = None
        self.senses = {phrase: tuple(each) for phrase, each in senses.items()}
        self._longest = max((phrase.count(" ") + 1 for phrase in senses), default=1)
        self._spellings: dict[str, str] = {}

    def pair(self, example: Example) -> Pair:
        """The example, with each given phrase as one word."""
        tokens, words = self.tokens(example.sentence), []
        if not 0 < len(tokens) <= MAX_SENTENCE_WORDS:
            raise LearningError(f"the exact learner takes sentences of 1 to {MAX_SENTENCE_WORDS} words", example.place)
        while tokens:
            phrases = [" ".join([token.word for token in tokens[:end]]) for end in range(self._longest, 1, -1)]
            word = next(filter(self.senses.__contains__, phrases), tokens[0].word)
            taken, tokens = tokens[: word.count(" ") + 1], tokens[word.count(" ") + 1 :]
            # Small letters sort last, so a word keeps its capital only if it always has one.
            typed = example.sentence[taken[0].start : taken[-1].end]
            self._spellings[word] = max(self._spellings.get(word, ""), typed)
            words.append(word)
        return Pair(tuple(words), example.term)

    def spelling(self, word: str) -> str:
        return self._spellings.get(word, word)

    def tokens(self, text: str) -> list[Token]:
        tokens = tokenise(text, self.lexicon.tokenisation)
        return [token for token in tokens if token.word in self._marks or not is_punctuation(token.word)]

    def _key(self, phrase: str) -> str:
        return " ".join([token.word for token in self.tokens(phrase)])
