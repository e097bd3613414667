"""Numbers as text with six decimals, several times faster than Arrow's own cast."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from raterboard.core.arrays import Floats, Mask

SIX_DECIMALS = pa.decimal128(38, 6)
_LARGEST = 100_000  # beyond, the table of leading digits would cost more than it saves


def _words(texts: list[str]) -> np.typing.NDArray[np.uint64]:
    """Eight characters each, so that one lookup copies them all."""
    return np.array(texts, dtype="S8").view(np.uint64)


_UNITS = _words([f"{n // 1000}.{n % 1000:03}" for n in range(10_000)])
_MILLIONTHS = _words([f"\0\0\0\0\0{n:03}" for n in range(1_000)])


def six_decimals(values: Floats) -> pa.Array:
    """Exactly as a cast to SIX_DECIMALS and then to text would be. NaN is null."""
    known = ~np.isnan(values)
    size = np.abs(values if known.all() else np.where(known, values, 0))
    if not size.max(initial=0) < _LARGEST:
        return pa.array(values, from_pandas=True).cast(SIX_DECIMALS).cast(pa.string())
    scaled = size * 1e6
    rounded = np.rint(scaled)
    millionths = rounded.astype(np.int64)
    close = np.abs(scaled - rounded) > 0.499
    if close.any():
        # So near a half, the product's own rounding could decide the last digit.
        exact = pa.array(size[close]).cast(SIX_DECIMALS).cast(pa.decimal64(18, 6))
        millionths[close] = exact.view(pa.int64()).to_numpy()

    thousandths = millionths // 1_000
    tens, negative = thousandths // 10_000, (values < 0) & (millionths > 0)
    words = _UNITS[thousandths - tens * 10_000] | _MILLIONTHS[millionths - thousandths * 1_000]
    if not (tens.any() or negative.any()):
        return _text(words, 8, known)
    leads = [f"{sign}{n or ''}".rjust(8) for n in range(tens.max() + 1) for sign in ("", "-")]
    padded = np.column_stack([_words(leads)[2 * tens + negative], words])
    return pc.ascii_ltrim(_text(padded, 16, known), " ")


def _text(words: np.typing.NDArray[np.uint64], width: int, known: Mask) -> pa.Array:
    """The words' bytes as strings of `width` characters, without a copy. Null where not known."""
    offsets = np.arange(0, width * len(words) + 1, width, dtype=np.int32)
    buffers = np.packbits(known, bitorder="little"), offsets, words
    return pa.Array.from_buffers(pa.string(), len(words), list(map(pa.py_buffer, buffers)))
