"""Bounds on the prover's work, counted in steps so that every machine gives the same outcome."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

#: A backstop only: the step limits are reached long before this.
SECONDS = 60


class GaveUp(Exception):
    """The prover cannot go on. This never says that a statement is true or false."""


class Budget:
    """A number of steps, each about one operation on fractions."""

    def __init__(self, steps: int) -> None:
        self.left = steps
        self.floor = 0
        self.deadline = time.monotonic() + SECONDS

    def spend(self, steps: int) -> None:
        """Call before doing the work, so that a huge job is never started."""
        if self.left - steps < self.floor or time.monotonic() > self.deadline:
            raise GaveUp("the limit on work was reached")
        self.left -= steps

    @contextmanager
    def attempt(self, steps: int) -> Iterator[None]:
        """Run a block that is dropped silently if it needs more than ``steps``."""
        floor = self.floor
        self.floor = max(floor, self.left - steps)
        try:
            yield
        except GaveUp:
            pass
        finally:
            self.floor = floor
