"""Any number of items, in as many calls as they need."""

from collections.abc import Callable, Iterable
from itertools import accumulate

from ._errors import ProtocolError, Refused
from ._transport import MAX_REQUEST_BYTES

Item = tuple[bytes, bytes]
"""An envelope or a plaintext, and its context."""
Results = list[bytes | Refused]


def in_batches(items: Iterable[Item], send: Callable[[list[Item]], Results]) -> Results:
    pending, most = list(items), _MAX_ITEMS
    results: Results = []
    while batch := pending[len(results) : len(results) + most]:
        totals = accumulate(len(data) + len(context) for data, context in batch)
        del batch[max(1, sum(total <= _MAX_BYTES for total in totals)) :]
        try:
            answers = send(batch)
        except Refused as error:
            if error.reason not in ("BATCH_TOO_LARGE", "REQUEST_TOO_LARGE"):
                raise
            if len(batch) > 1:
                # Only the service knows how large the new envelopes will be.
                most = len(batch) // 2
                continue
            answers = [error]
        if len(answers) != len(batch):
            raise ProtocolError("a batch lacks results")
        results += answers
    return results


_MAX_ITEMS = 1024
_MAX_BYTES = MAX_REQUEST_BYTES // 2
"""Leaves room for base64, and for each item's framing."""
