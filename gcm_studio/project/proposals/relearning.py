"""When the specimens that were finished during a review are worth learning from again."""

MOST_SEEDS = 30  # more gain little, and slow the learning
_GROWTH = 1.4
_LEAST_GAIN = 2


def is_due(learnt: int, available: int, most: int = MOST_SEEDS) -> bool:
    """Every image is then proposed again, so the steps grow with the number of seeds.

    >>> [next(n for n in range(99) if is_due(learnt, n)) for learnt in (5, 7, 10, 14, 20, 28)]
    [7, 10, 14, 20, 28, 30]
    >>> is_due(30, 500)
    False
    """
    step = max(learnt + _LEAST_GAIN, round(_GROWTH * learnt))
    return learnt < min(step, most) <= available
