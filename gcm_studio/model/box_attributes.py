"""The attributes that were set on a box in the program, as the JSON text that its record holds.

They lie over the box's imported attributes. A null takes an imported one away.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

AttributeValue = str | bool | int | float
AttributeEdits = Mapping[str, AttributeValue | None]

OCCLUDED = "occluded"


def decode_attributes(text: str) -> AttributeEdits:
    return json.loads(text) if text else {}


def encode_attributes(edits: AttributeEdits) -> str:
    return json.dumps(edits, ensure_ascii=False, sort_keys=True) if edits else ""


def majority_attributes(texts: Sequence[str]) -> str:
    """The values that more than half of some boxes have.

    >>> majority_attributes(['{"a": 1, "b": 1}', '{"a": 1, "b": 2}', ""])
    '{"a": 1}'
    """
    if not any(texts):
        return ""
    votes = Counter(pair for text in texts for pair in decode_attributes(text).items())
    return encode_attributes(dict(pair for pair, n in votes.items() if 2 * n > len(texts)))
