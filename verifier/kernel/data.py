"""The base of the kernel's values, formulas and atoms."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import ClassVar, dataclass_transform

from verifier.core.polynomials import Factor, Quotient, digest


@dataclass_transform(frozen_default=True, eq_default=False)
class Data:
    """Each subclass is a dataclass, whose values are equal if their fields are. mypy holds them frozen."""

    __match_args__: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(eq=False)(cls)

    def fields(self) -> tuple[object, ...]:
        return tuple(map(self.__dict__.__getitem__, self.__match_args__))

    def binds(self) -> tuple[int, ...]:
        """The sorts whose index it binds."""
        return ()

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        return factors_in(self.fields())

    def __hash__(self) -> int:
        found: int = self.__dict__.get("_hash") or self.__dict__.setdefault("_hash", digest(self.fields()))
        return found

    def __eq__(self, other: object) -> bool:
        alike = type(other) is type(self) and hash(other) == hash(self)
        return self is other or (alike and isinstance(other, Data) and self.fields() == other.fields())


def factors_in(value: object) -> tuple[Factor, ...]:
    if isinstance(value, Quotient):
        return value.bottom
    if isinstance(value, tuple):
        inner = (factors_in(each) for each in value if isinstance(each, tuple | Data))
        return tuple(dict.fromkeys(chain.from_iterable(inner)))
    return value.factors if isinstance(value, Data) else ()
