"""Each of semgram's readers, with sample input and a check that must hold for any input. Fuzzers call these."""

import tempfile
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from helpers import GOATS

import semgram
from semgram import SemgramError
from semgram.data.sources import read_corpus
from semgram.grammar.lexicon_file import read_lexicon, write_lexicon
from semgram.grammar.nltk_file import read_nltk
from semgram.notations import LOGIC, NOTATIONS
from semgram.trees import TreeGrammar
from semgram.trees.file import read_rules, write_rules
from semgram.trees.text import read_phrase, write_phrase

MEANINGS = {
    "logic": [r"all x.(man(x) -> -run(x,'a',1.5) & (\P y:e.P(y))(f) | x != `b c`)", "{a, :b([c, ^d(@)]), e{f, g}}"],
    "sexpr": ['(lambda $0:e (and (state $0) (argmax $1 (near $0 "a b") (size $1)) (or a (f))))'],
    "call": ["eat(agent = * cat, theme = [cake('a', 1), new york], f())"],
    "json": ['{"name": "dim\\n", "arguments": {"level": [-4.0e1, true, {}]}}'],
    "top": ["[IN:CALL call [SL:WHO [IN:KIN my [SL:TYPE old aunt ] ] ] ]"],
    "cogs": ["* cat ( x _ 1 ) ; see . agent ( x _ 2 , x _ 1 ) AND see . theme ( x _ 2 , Ann )", "LAMBDA a . cat ( a )"],
    "tokens": ["JUMP 1 'A'"],
}
LEXICON = r"""semgram grammar 1
notation call {"comma": ", ", "unordered": ["see"]}
tokenisation words
"ann" => NP {ann} -0.5
bob => <who> {bob} 1e-3  # a name
<who> => NP {@}
family <who> {[ann, cy]}
open <who> text -1 {"case": "lower", "longest": 3}
open <who> word {"ending": "b", "prefix": "a"}
open <who> number {"language": "en"}
usage [["a", "b", 1]]
saw => (S\NP)/NP {\y x.see(x,y)}
rule NP -> N {\x.f(x)} -1
start S {\x.x}
skip the -1
meaning {see(ann,bob)}
set skip-unknown -2
weights word "saw" {"see": 0.5}
end
"""
NLTK_LEXICON = r""":- S, NP
V :: (S\NP[sg])/.,NP
ann => NP[sg] {ann}
bob => NP
saw => V {\y x.see(x,y)} # a comment
and => var\var/var
"""
TREE_GRAMMAR = 'start I\nI -> C(A)  # a comment\nC(x1) -> C(c(x1, x1)) | x1\nA -> b(A) | "a b"\n'
PAIR_GRAMMAR = """semgram tree grammar 1
unfinished "why"
start I
I -> N@2 is V by N@1 ; V(N@1, N@2) | `I` ; `x1`(1)
V(x1, x2) -> seen ; see(x1, x2) | V and V ; and(V(x1, x2), V(x2, x1))
N -> ann ; ann | N ; N
end
"""
PAIRS = {
    ".tsv": 'sentence\tmeaning\tlabel\nAnn runs\t"run(ann,1)"\ta\n',
    ".csv": 'sep=;\ntext;meaning\n"Ann; runs";run(ann)\n',
    ".jsonl": '{"text": "Ann runs", "meaning": {"run": ["ann", 1]}}\n[{"text": "a", "meaning": "{}"}]',
    ".txt": "IN: jump OUT: JUMP\n\n// a\nAnn runs\nrun(ann)\n",
}


def check_meaning(notation, text):
    term = notation.read(text)
    with suppress(semgram.LimitError):  # the text that is written may nest deeper
        assert LOGIC.read(LOGIC.write(term)) is term
        with suppress(semgram.WriteError):
            assert notation.read(notation.write(term)) is term


def check_lexicon(read, text):
    grammar = semgram.Grammar(read(text))
    with suppress(semgram.LimitError):
        assert read_lexicon(write_lexicon(grammar.lexicon)) == grammar.lexicon
    grammar.parse("ann saw the bob 1", best=2).svg()
    for to in ("nltk", "gbnf"):
        with suppress(SemgramError):
            grammar.export(to)


def check_tree_grammar(text):
    rules = read_rules(text)
    assert read_rules(write_rules(rules)) == rules
    grammar = TreeGrammar(rules)
    assert all(member in grammar for member in islice(grammar.members(5, 5), 5))


def check_tree(text):
    phrase = read_phrase(text)
    assert read_phrase(write_phrase(phrase)) == phrase


def check_pairs(suffix, text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, f"pairs{suffix}")).write_text(text, encoding="utf-8")
        assert read_corpus(path, (), None, (), semgram.Columns()).examples


READERS = {
    **{name: (partial(check_meaning, kind()), MEANINGS[name]) for name, kind in NOTATIONS.items()},
    **{f"pairs{suffix}": (partial(check_pairs, suffix), [sample]) for suffix, sample in PAIRS.items()},
    "lexicon": (partial(check_lexicon, read_lexicon), [LEXICON, GOATS]),
    "nltk": (partial(check_lexicon, read_nltk), [NLTK_LEXICON]),
    "tree-grammar": (check_tree_grammar, [TREE_GRAMMAR, PAIR_GRAMMAR]),
    "tree": (check_tree, ['c(b(a), "a b")', "Ann runs\trun(ann)"]),
}


def check(reader, text):
    """Only semgram's own error may come out of a reader, and what it reads must survive being written."""
    with suppress(SemgramError):
        READERS[reader][0](text)
