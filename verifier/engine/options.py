"""What a user can set for a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    timeout: float = 60.0  # seconds for each statement
    tolerance: str = "1%"  # how far a table's row may miss a total of 1 and still be rescaled
    jobs: int = 1
    counterexamples: str | None = None  # the folder for which refuted checks are written out as files
    pictures: bool = False  # whether results come with figures
    plain: bool = False  # whether they come with their values as Python objects
    scheduler: str | None = None  # the address of a Dask scheduler that runs the statements
    arguments: bool = True  # whether a claim about all rules comes with its minimal argument
