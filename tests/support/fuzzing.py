"""Seeded property tests. FUZZ=50 makes each try 50 times as many examples."""

import os
from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

_NUMBERS = (None, True, False, 0, -1, 1.5, 10**30, 1e308, float("inf"), float("nan"))
_HOLDERS = ([], [[]], [None], [""], ["x"], [{}], {}, {"": ""}, {"x": {"x": 1}})
_TEXTS = ("", "é日😀", "~x", "..", "a=b", "x" * 5000, *' x7\0\ud800\n/[{"\\')
ODD = st.sampled_from([*_NUMBERS, *_HOLDERS, *_TEXTS]).map(deepcopy)


def seeded(examples):
    return settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=examples * int(os.environ.get("FUZZ", "1")),
        suppress_health_check=list(HealthCheck),
    )


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


@st.composite
def mutated(draw, samples, values=ODD):
    """One of the samples, with up to three of its parts replaced or removed."""
    value = deepcopy(samples[draw(st.integers(0, len(samples) - 1))])
    for _ in range(draw(st.integers(1, 3))):
        if places := list(_places(value)):
            holder, key = places[draw(st.integers(0, len(places) - 1))]
            if draw(st.integers(0, 4)):
                holder[key] = draw(values)
            else:
                del holder[key]
    return value


@st.composite
def damaged(draw, content):
    """Cut short, or with a few bytes replaced, added or removed."""
    start = draw(st.integers(0, len(content) - 1))
    length = draw(st.sampled_from([1, 0, 4, 512, len(content)]))
    return content[:start] + draw(st.binary(max_size=min(length, 4) or 4)) + content[start + length :]
