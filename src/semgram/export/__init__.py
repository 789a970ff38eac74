r"""A lexicon in the formats of other tools. docs/export.md says what each can express.

    ann => NP {ann}
    bob => NP {bob}
    runs => S\NP {\x.run(x)}

For NLTK's CCG parser, this lexicon is written much as it stands. Lark and GBNF get something else: a context-free
grammar of the meanings alone, which can constrain what a language model writes. Here it is in essence

    root ::= "run" "(" in-run ")"
    in-run ::= "ann" | "bob"

The modules are:

    nltk        the lexicon for NLTK
    flow        finds the schema of the meanings: run stands at the root, and ann or bob under it
    syntax      turns a schema into rules of text
    notations   what each notation adds to that, such as its brackets and commas
    ebnf        the rules, and how Lark and GBNF write them
"""

from semgram.errors import SemgramError, WriteError
from semgram.export.ebnf import write_gbnf, write_lark
from semgram.export.flow import schema_of
from semgram.export.nltk import as_nltk
from semgram.export.notations import SYNTAXES
from semgram.grammar.classes import Classes
from semgram.grammar.expansion import expanded, with_basic_gaps
from semgram.grammar.lexicon import Lexicon

FORMATS = ("nltk", "lark", "gbnf")


def export(lexicon: Lexicon, to: str) -> str:
    if to not in FORMATS:
        raise SemgramError(f"there is no format {to!r}; choose from {', '.join(FORMATS)}")
    lexicon = with_basic_gaps(expanded(lexicon))
    if to == "nltk":
        return as_nltk(lexicon)
    classes, notation = Classes(lexicon), lexicon.notation
    syntax = SYNTAXES[notation.name](notation, schema_of(lexicon, classes), classes.members)
    if not (rules := syntax.rules()):
        raise WriteError(f"the grammar gives no meaning that the {notation.name} notation can express")
    title = f"The meanings of a semgram grammar, in {notation.name} notation."
    return write_lark(rules, syntax.tokens, title) if to == "lark" else write_gbnf(rules, title)
