"""Codes for ids that are not integers."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import Array
from ..backend.strings import Strings, encode_strings
from .arrow import as_numpy, string_buffers, take

#: Fewer strings than this are not worth loading kernels for.
MANY = 1 << 19


def encode_ids(ids: Any) -> tuple[Any, Array]:
    """The distinct values of an Arrow column in order of first appearance, and its int32 codes."""
    if len(ids) >= MANY and ids.type in (pa.string(), pa.large_string()):
        labels: Any = None

        def take_labels(rows: Array) -> Strings:
            nonlocal labels
            labels = take(ids, rows).cast(pa.large_string()).combine_chunks()
            return string_buffers(labels)

        codes = encode_strings(
            [string_buffers(chunk) for chunk in ids.chunks if len(chunk)], take_labels
        )
        if codes is not None:
            return pa.chunked_array(
                [labels.cast(ids.type) if labels.nbytes < 2**31 else labels]
            ), codes
    encoded = ids.dictionary_encode()
    if not len(ids):
        return ids, np.empty(0, np.int32)
    codes = as_numpy(pa.chunked_array([chunk.indices for chunk in encoded.chunks]))
    return pa.chunked_array([encoded.chunks[-1].dictionary]), codes


def merge_spellings(labels: Any, codes: Array) -> tuple[Any, Array]:
    """Merge labels that Unicode counts as the same, such as é typed as one character and as two."""
    if pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
        return labels, codes
    distinct, new_code = encode_ids(pc.utf8_normalize(labels, "NFD"))
    if len(distinct) == len(labels):
        return labels, codes
    return take(labels, np.unique(new_code, return_index=True)[1]), new_code[codes]
