"""Selected rules as a grammar that people can read. Nothing here changes the language."""

from collections.abc import Iterator, Sequence
from itertools import count
from string import ascii_uppercase

from semgram.terms import Kind, Term, variable
from semgram.trees.learning.chart import Candidate
from semgram.trees.learning.concepts import START, Concept
from semgram.trees.learning.stages import Bounds
from semgram.trees.rules import RuleSet, Skeleton, TreeRule, slot, slots_of
from semgram.trees.tree import copies, node, size, substitute, subtrees


def named(rules: Sequence[Candidate]) -> RuleSet:
    """The rules from the start symbol downwards, with letters that no word or symbol has for the nonterminals."""
    taken = {subtree.head.label for rule in rules for subtree in subtrees(rule.skeleton.tree)}
    taken |= {part for rule in rules for part in rule.skeleton.words if isinstance(part, str)}
    letters = (f"{letter}{number or ''}" for number in count() for letter in "I" + ascii_uppercase.replace("I", ""))
    free = (name for name in letters if name not in taken)
    names, result = {START: next(free)}, []
    for head in (order := [START]):
        for rule in sorted((rule for rule in rules if rule.head is head), key=_length):
            for child in rule.children:
                if child not in names:
                    names[child] = next(free)
                    order.append(child)
            result.append(TreeRule(names[head], rule.skeleton, tuple([names[child] for child in rule.children])))
    return RuleSet((names[START],), tuple(result))


def tidied(rules: Sequence[Candidate], bounds: Bounds) -> list[Candidate]:
    """The rules, with each nonterminal spelled out where it is used if that leaves fewer rules."""
    result = list(rules)
    while shorter := next((new for new in _simplified(result, bounds) if len(new) < len(result)), None):
        result = shorter
    return result


def _simplified(rules: list[Candidate], bounds: Bounds) -> Iterator[list[Candidate]]:
    match [rule for rule in rules if rule.head is START]:
        case [Candidate(_, Skeleton(() | (0,), tree), (child,)) as only] if tree is slot(0):
            yield [_renamed(rule, child) for rule in rules if rule is not only]
    for concept in dict.fromkeys(rule.head for rule in rules if rule.head is not START):
        own = [rule for rule in rules if rule.head is concept]
        if any(concept in rule.children or rule.head is START for rule in own):
            continue
        kept, pending = list[Candidate](), [rule for rule in rules if rule.head is not concept]
        for rule in pending:
            if concept not in rule.children:
                kept.append(rule)
            elif len(pending) < 4 * len(rules) and all(inlined := [_inlined(rule, inner, bounds) for inner in own]):
                pending += filter(None, inlined)
            else:
                break
        else:
            yield [rule for rule in dict.fromkeys(kept) if not _is_idle(rule)]


def _renamed(rule: Candidate, start: Concept) -> Candidate:
    head, *children = (START if concept is start else concept for concept in (rule.head, *rule.children))
    return Candidate(head, rule.skeleton, tuple(children))


def _inlined(outer: Candidate, inner: Candidate, bounds: Bounds) -> Candidate | None:
    """`outer` with `inner` for the first use of its nonterminal, unless that copies a slot or breaks a bound."""
    at = outer.children.index(inner.head)

    def marked(tree: Term, is_inner: bool) -> Term:
        head, parts = tree.head, tuple([marked(child, is_inner) for child in tree.arguments])
        if head.kind is not Kind.HOLE:
            return node(head, parts)
        if not is_inner and head is slot(at):
            return substitute(marked(inner.skeleton.tree, True), parts)
        return node(slot(int(head.label) + is_inner * len(outer.children)), parts)

    tree = marked(outer.skeleton.tree, False)
    order = [int(use.head.label) for use in slots_of(tree)]
    most_copies = max(copies(tree), default=0)
    if len(set(order)) < len(order) or len(order) > (bounds.q or len(order)) or most_copies > (bounds.p or most_copies):
        return None
    concepts = outer.children + inner.children
    spliced = [part + len(outer.children) if isinstance(part, int) else part for part in inner.skeleton.words]
    words = [new for part in outer.skeleton.words for new in (spliced if part == at else [part])]

    def renumbered(part: Term) -> Term:
        head = slot(order.index(int(part.head.label))) if part.head.kind is Kind.HOLE else part.head
        return node(head, [renumbered(child) for child in part.arguments])

    pattern = tuple([order.index(part) if isinstance(part, int) else part for part in words])
    return Candidate(outer.head, Skeleton(pattern, renumbered(tree)), tuple([concepts[number] for number in order]))


def _is_idle(rule: Candidate) -> bool:
    """Whether the rule is A -> A."""
    tree = node(slot(0), [variable(index) for index in range(rule.head.rank)])
    return rule.children == (rule.head,) and rule.skeleton in (Skeleton((), tree), Skeleton((0,), tree))


def _length(rule: Candidate) -> tuple[int, int]:
    return -len(rule.children), size(rule.skeleton.tree)
