"""Hypothesis strategies that replace or delete a few values in a valid JSON document."""

import copy
import json

from hypothesis import strategies as st

TEMPTING = [
    "d4",
    "D20",
    "+3",
    "dex",
    "flux",
    "classic",
    "fatal",
    "1d4",
    "@prof",
    "null",
    "",
    "\ud800",
    "ß",
    "1/0",
]
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers(-2, 45)
    | st.sampled_from([*TEMPTING, 10**400, -(10**30), 1e308, 0.5])
    | st.text(max_size=6)
)
KEYS = st.sampled_from(TEMPTING) | st.text(max_size=4)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


def places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@st.composite
def mutations(draw, document):
    document = copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        found = list(places(document))
        holder, key = found[draw(st.integers(0, len(found) - 1))]
        if draw(st.integers(0, 4)):
            holder[key] = draw(SCALARS | VALUES)
        else:
            del holder[key]
    return json.dumps(document).encode()
