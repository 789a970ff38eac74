"""A grammar of pairs as a lexicon. A nonterminal is a category, and its meanings are its stubs as functions.

A rule's first run of words becomes an entry that takes the rest of the rule as arguments. A rule without words
becomes a unary rule on its first nonterminal. `V -> V and V` is the entry `and => (V\\V)/V`.
"""

from semgram.errors import SemgramError
from semgram.grammar.categories import LEFT, RIGHT, Category, Slash
from semgram.grammar.lexicon import IDENTITY, Entry, Lexicon, Rule, Start
from semgram.notations.call import Call
from semgram.terms import Kind, Term, lambda_, variable
from semgram.trees.rules import RuleSet, TreeRule, node


def to_lexicon(grammar: RuleSet) -> Lexicon:
    if not grammar.has_words:
        raise SemgramError("this grammar derives trees without sentences; use it with 'semgram trees'")
    categories = _categories(grammar)
    lexicon = Lexicon(starts=[Start(categories[name]) for name in grammar.starts], notation=Call())
    markers: dict[str, str] = {}  # each later run of words has a category of its own, and the identity as meaning
    for rule in grammar.rules:
        parts = _parts(rule)
        anchor = next((at for at, part in enumerate(parts) if isinstance(part, str)), 0)
        arguments = [(RIGHT, part) for part in parts[anchor + 1 :]] + [(LEFT, part) for part in parts[:anchor][::-1]]
        category: Category = categories[rule.head]
        for direction, part in reversed(arguments):
            is_slot = isinstance(part, int)
            taken = (
                categories[rule.children[int(part)]] if is_slot else markers.setdefault(str(part), f"_{len(markers)}")
            )
            category = Slash(category, direction, taken)
        taken_parts = [part for _, part in arguments]
        if isinstance(first := parts[anchor], str):
            lexicon.entries.append(Entry(first, category, _meaning(rule, taken_parts)))
        else:
            lexicon.rules.append(
                Rule(categories[rule.children[first]], category, _meaning(rule, [first, *taken_parts]))
            )
    lexicon.entries += [Entry(phrase, marker, IDENTITY) for phrase, marker in markers.items()]
    return lexicon


def _categories(grammar: RuleSet) -> dict[str, str]:
    """Each nonterminal's own name, unless some name cannot be a category."""
    names = dict.fromkeys(rule.head for rule in grammar.rules)
    are_plain = all(name.replace("_", "").isalnum() and name[0] != "_" for name in names)
    return {name: name if are_plain else f"N{number}" for number, name in enumerate(names)}


def _parts(rule: TreeRule) -> list[str | int]:
    """The slots and the runs of words."""
    parts: list[str | int] = []
    for part in rule.skeleton.words:
        continues = isinstance(part, str) and parts and isinstance(parts[-1], str)
        parts.append(f"{parts.pop()} {part}" if continues else part)
    return parts


def _meaning(rule: TreeRule, parts: list[str | int]) -> Term:
    """The rule's tree as a function of the meanings of the parts, and then of x1, x2, ..."""
    count = len(parts) + rule.rank
    bound = [variable(count - 1 - position) for position in range(count)]

    def translate(tree: Term) -> Term:
        head, children = tree.head, [translate(child) for child in tree.arguments]
        if head.kind is Kind.VARIABLE:
            return bound[len(parts) + head.index]
        return node(bound[parts.index(int(head.label))] if head.kind is Kind.HOLE else head, children)

    body = translate(rule.skeleton.tree)
    for part, meaning in zip(parts, bound, strict=False):
        body = node(meaning, [body]) if isinstance(part, str) else body
    return lambda_(body, count=count)
