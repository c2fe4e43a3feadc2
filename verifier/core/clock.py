"""The deadline that long loops look at, so that a statement can stop by itself before its worker is killed."""

import math
import time

from verifier.core.errors import OutOfTime


class Clock:
    def __init__(self, seconds: float = math.inf) -> None:
        self.restart(seconds)

    def restart(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def remaining(self) -> float:
        return self.deadline - time.monotonic()

    def tick(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime
