import time
from typing import Any

O: dict[str, Any] = dict(
    rm=3.0,
    rule=0.0,
    use=0.0,
    kl=1.0,
    ns=1.5,
    fr=1,
    samp=300,
    idle=1.5,
    pre=0.4,
    bigep=3,
    misfit=99.0,
    phrase=3,
    patience=1,
    keep=6.0,
    sc=0.0,
    big=1500,
    spread=4.0,
    rb=0.0,
    share=1e-9,
    of=4,
    rare=3,
    open=6,
    openp=0.05,
    rest=2,
    easy=0.1,
    minrule=2,
    bag=3.0,
    own=1.0,
    fb=4,
    rulep=1.0,
    rulek=50,
    off=0,
    pmi=0.5,
    ppos=99.0,
    pr="slot-first,slot-idle,slot-template,role-head,members",
    alpha=1.0,
    rev=0.6,
    unspoken=0.3,
    floor=0.01,
    kunspoken=0.02,
    kfloor=0.001,
    idf=0.5,
    keyless=0.2,
    spell=2.0,
    null=1.0,
    iters=15,
    beam=8,
    margin=7.0,
    beta=1.5,
    em=6,
    a1=10.0,
    a2=20.0,
    a3=5.0,
    skipn=1.0,
    align=0.5,
    rounds=2,
    startp=1.0,
    text=-1.0,
    frames=20,
    minp=1e-3,
    prior=0.4,
    seed=0,
    epochs=4,
    cbeam=10,
    cmargin=7.0,
    lr=0.12,
    eps=0.1,
    least=0.005,
    latent=1e-6,
    hapax=1,
    cost=1.0,
    skipcost=1.0,
    v=0,
    skip0=1.0,
    all=5000,
    first=700,
    passes=10,
)


def log(*a: object) -> None:
    if O["v"]:
        print("[%.2f]" % time.process_time(), *a, flush=True)


def off() -> int:
    from semgram.grammar.lexicon import RELATIONS

    return (
        sum(1 << RELATIONS.index(name) for name in O.get("no", "").split(",") if name)
        | O.get("ht", 0) << 62
        | O.get("nm", 0) << 61
    )
