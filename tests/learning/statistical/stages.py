"""Small corpora with each kind of meaning, and what the learner's stages make of them."""

import json
from functools import cache
from unittest.mock import patch

import semgram
from semgram.learning.statistical import curriculum


def logic():
    kinds, places = ["owl", "yak", "eel", "bee"], ["barn", "pond", "yard"]
    for kind, other in zip(kinds, kinds[::-1], strict=True):
        yield f"show the {kind}s", rf"list(\x.{kind}(x))"
        yield f"how many {kind}s are there", rf"count(\x.{kind}(x))"
        yield f"show {kind}s near some {other}", rf"list(\x.({kind}(x) & exists y.({other}(y) & near(x,y))))"
        for place in places:
            yield f"show the {kind}s near the {place}", rf"list(\x.({kind}(x) & near(x,{place})))"
            yield f"how many {kind}s are near the {place}", rf"count(\x.({kind}(x) & near(x,{place})))"


def records():
    for room in ["hall", "attic", "porch"]:
        for verb, name in [("heat", "heating"), ("light", "lamp")]:
            yield f"{verb} the {room}", json.dumps({"name": name, "arguments": {"room": room}})
            for level in (2, 5):
                arguments = {"room": room, "level": level}
                yield f"{verb} the {room} to {level}", json.dumps({"name": name, "arguments": arguments})


def contexts():
    """`most` wraps the verb that comes before it, so the verb has to be an argument that is a function."""
    for kind in ["owl", "yak", "eel"]:
        for verb in ["chase", "feed"]:
            for other in ["bee", "cat"]:
                yield f"{kind} {verb} {other}", f"answer({kind}({verb}({other}(all))))"
                yield f"{kind} {verb} most {other}", f"answer(most({kind}({verb}({other}(all)))))"


def sequences():
    repeats = [("", 1), (" twice", 2), (" thrice", 3)]
    steps = [(word + times, [word.upper()] * count) for word in ["hop", "spin"] for times, count in repeats]
    pairs = [(f"{first} after {second}", other + one) for first, one in steps for second, other in steps]
    return [(sentence, " ".join(meaning)) for sentence, meaning in steps + pairs]


def senses():
    """`bat` has two meanings, and only the verb says which."""
    verbs = {"feed": ["owl", "yak"], "pet": ["owl", "yak"], "buy": ["cup", "hat"], "sell": ["cup", "hat"]}
    for verb, things in verbs.items():
        for article in ["the", "a", "that"]:
            yield from ((f"{verb} {article} {thing}", f"{verb}({thing})") for thing in things)
            yield f"{verb} {article} bat", f"{verb}({'vampire' if 'owl' in things else 'club'})"
            yield f"{verb} {article} thing", f"{verb}(thing)"


CORPORA = {"senses": senses, "logic": logic, "records": records, "contexts": contexts, "sequences": sequences}


@cache
def before_training(corpus):
    """What the training of weights is given: the pairs, the result of EM, and the factored lexicon."""
    with patch.object(curriculum, "train", wraps=curriculum.train) as spy:
        semgram.learn(list(CORPORA[corpus]()), learner="statistical")
    return spy.call_args.args[:3]
