"""Random numbers that repeat from run to run, with no seed for an author to choose."""

import os
import zlib

import numpy as np

from linreg_teach.errors import LinregError


def generator(name: str) -> np.random.Generator:
    """A random generator seeded by a name, usually a claim's id.

    Setting the environment variable ``LINREG_TEACH_SEED`` to a whole number changes every stream.
    """
    shift = os.environ.get("LINREG_TEACH_SEED", "").strip() or "0"
    if not shift.isdecimal():
        raise LinregError(f"LINREG_TEACH_SEED must be a whole number, 0 or more, not {shift!r}.")
    return np.random.default_rng([zlib.crc32(name.encode()), int(shift)])
