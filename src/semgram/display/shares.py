"""Shares as people read them."""


def percent(share: float) -> str:
    """To one decimal. Only all is 100.0% and only none is 0.0%, since readers take those literally."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"
