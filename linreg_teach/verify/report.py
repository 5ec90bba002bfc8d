"""What every check has in common: a claim, a wrong twin, and one line that reports the outcome."""

from dataclasses import dataclass
from typing import Literal

from linreg_teach.errors import LinregError
from linreg_teach.notebook import publish

#: The MIME type under which a notebook stores a passed check. The index of claims reads it.
CHECK_MIME = "application/vnd.linreg-teach.check+json"

Kind = Literal["symbolic", "simulation", "numeric", "figure"]


class CheckFailed(LinregError, AssertionError):
    """A check did not pass. The message names the claim and says how."""


class Refuted(CheckFailed):
    """The statement is false, and the message holds an exact counterexample."""


class Undecided(CheckFailed):
    """Neither a proof nor a counterexample was found. The statement may be true or false."""


class TwinSurvived(CheckFailed):
    """The check could not reject the wrong twin, so its passing would show nothing."""


@dataclass(frozen=True)
class Check:
    """One check in progress. A check of a named claim must come with a wrong twin."""

    kind: Kind
    claim: str | None
    says: str | None
    has_twin: bool

    def __post_init__(self) -> None:
        if self.claim is not None and not self.has_twin:
            raise LinregError(
                f"The check of claim '{self.claim}' has no wrong twin. Pass a plausible mistake "
                "as `wrong=`, to show that the check can fail."
            )

    def failure(self, how: str, error: type[CheckFailed] = CheckFailed) -> CheckFailed:
        """The error to raise, naming the claim."""
        name = "The statement" if self.claim is None else f"Claim '{self.claim}'"
        says = f" ({self.says})" if self.says else ""
        return error(f"{name}{says} did not pass: {how}")

    def passed(
        self, verdict: str, detail: str = "", *, all_sizes: bool = False, decisive: bool = True
    ) -> None:
        """Report success, as "verdict: what the check says. Detail; wrong twin rejected".

        ``decisive`` is false where the twin was rejected by so little that another seed might
        miss it.
        """
        notes = [detail] if detail else []
        if self.has_twin:
            notes.append("wrong twin rejected")
        if self.claim is not None:
            notes.append(f"claim {self.claim}")
        head = f": {self.says}." if self.says else "."
        tail = f" ({'; '.join(notes)})" if notes else ""
        record = {
            "claim": self.claim,
            "kind": self.kind,
            "verdict": verdict,
            "says": self.says,
            "detail": detail,
            "all_sizes": all_sizes,
            "twin_rejected": self.has_twin,
            "decisive": decisive,
        }
        publish(
            {
                "text/plain": f"{verdict}{head}{tail}",
                "text/markdown": f"✓ **{verdict}**{head}{tail}",
                CHECK_MIME: record,
            }
        )
