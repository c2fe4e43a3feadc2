"""What a user asks of `cocredo pool`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """Text is as the user typed it."""

    paths: tuple[str, ...]
    events: tuple[str, ...] = ()
    given: str | None = None
    weights: str | None = None
    series: str | None = None
    target: str | None = None
    sheet: str | None = None
    worlds: str | None = None
    quantity: str | None = None
    step: str | None = None
    tolerance: str = "1%"
    widen: str | None = None
