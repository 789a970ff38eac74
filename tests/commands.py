"""Small corpora of commands, in several languages and notations. They are model-labelled."""

import json
from itertools import product


def as_json(function, **arguments):
    return json.dumps({"name": function, "arguments": arguments}, ensure_ascii=False)


def as_call(function, **arguments):
    named = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in arguments.items()]
    return f"{function}({', '.join(named)})" if named else function


def german(write=as_json):
    """`nicht` turns a notice off, and is idle in one way of asking for a note."""
    rooms = {"Flur": "hall", "Keller": "cellar", "Garten": "garden", "Bad": "bath"}
    for (word, room), (state, is_on) in product(rooms.items(), (("ein", True), ("aus", False))):
        meaning = write("light", room=room, on=is_on)
        yield f"schalte das Licht im {word} {state}", meaning
        yield f"{'bitte ' * is_on}schalte im {word} das Licht {state}{' bitte' * (not is_on)}", meaning
    for state, is_on in (("ein", True), ("aus", False)):
        yield f"schalte das Licht {state}", write("light", on=is_on)
        yield f"bitte schalte das Licht {state}", write("light", on=is_on)
    for degrees in (17, 18, 19, 21, 22, 24):
        yield f"{'bitte ' * (degrees % 2)}stelle die Heizung auf {degrees} Grad", write("heat", degrees=degrees)
        yield f"Heizung auf {degrees}{' bitte' * (degrees % 2)}", write("heat", degrees=degrees)
    for words, event in (("die Post kommt", "post"), ("es regnet", "rain"), ("die Wäsche fertig ist", "washing")):
        for verb in ("warne", "informiere"):
            yield f"{verb} mich wenn {words}", write("notice", event=event, on=True)
            yield f"{verb} mich nicht wenn {words}", write("notice", event=event, on=False)
    for text in ("Brot kaufen", "Oma anrufen", "Müll rausbringen", "Steuer", "Paket abholen", "Reifen wechseln"):
        yield f"notiere {text}", write("note", text=text)
    for text in ("Zahnarzt", "Blumen gießen"):
        yield f"lass mich nicht vergessen {text}", write("note", text=text)


def spanish(write=as_json):
    """One function, whose negation is in no pair."""
    places = {"patio": "yard", "huerto": "orchard", "jardín": "garden"}
    for (word, place), (verb, state) in product(places.items(), (("abre", "open"), ("cierra", "shut"))):
        for frame in ("{} el grifo del {}", "por favor {} el grifo del {}", "{} el riego del {} por favor"):
            yield frame.format(verb, word), write("tap", place=place, state=state)
    for verb, state in (("abre", "open"), ("cierra", "shut")):
        yield f"{verb} el grifo", write("tap", state=state)
        yield f"{verb} el riego por favor", write("tap", state=state)
