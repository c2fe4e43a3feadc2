"""`cocredo check`."""

from __future__ import annotations

import importlib.util
import os
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from verifier.cli import options, terminal
from verifier.cli.meter import Meter
from verifier.core.errors import Code, Diagnostic, Fault, InputError
from verifier.core.outputs import Outputs, is_standard_output
from verifier.core.results import Checked, Heading, Note, Result, Shown, exit_status
from verifier.protocol.options import Options
from verifier.report import formats, text
from verifier.report.changes import Change
from verifier.run.property_files import named_files, property_files

if TYPE_CHECKING:
    from verifier.lean.export import Export

_FILE = click.Path(path_type=Path)


def _address(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    match = re.fullmatch(r"(?:(?:tcp|tls|wss?)://)?[^\s/]+:([0-9]{1,5})(?:/\S*)?", value or "")
    if value is not None and not (match and 0 < int(match[1]) < 2**16):
        raise click.BadParameter("give a host and a port, such as tcp://127.0.0.1:8786")
    return value


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--format",
    "form",
    type=click.Choice(formats.FORMATS, case_sensitive=False),
    default="text",
    help="The report's format.",
)
@click.option("--output", "-o", type=_FILE, metavar="FILE", help="Write the report to a file.")
@click.option("-k", "keywords", multiple=True, metavar="TEXT", help="Run only statements whose name holds this text.")
@click.option("--fail-fast", "-x", is_flag=True, help="Stop at the first verdict that differs, or the first error.")
@click.option("--watch", is_flag=True, help="Run again whenever a file changes.")
@click.option("--baseline", type=_FILE, metavar="REPORT.json", help="List what changed since a stored JSON report.")
@click.option("--save-counterexamples", "folder", type=_FILE, metavar="DIR", help="Write each as a property file.")
@click.option("--certificates", type=_FILE, metavar="DIR", help="Write each verdict's proof, for `cocredo recheck`.")
@click.option("--require-certificates", is_flag=True, help="Count what the kernel has not checked as unknown.")
@click.option("--lean", type=_FILE, metavar="DIR", help="Write the verdicts as theorems, in a project for Lean.")
@click.option("--smt2", type=_FILE, metavar="DIR", help="Write each query to the solver as SMT-LIB.")
@click.option("--cross-check", is_flag=True, help="Have cvc5 answer each query too; a disagreement is status 4.")
@options.timeout
@options.memory
@options.jobs
@click.option(
    "--scheduler", callback=_address, metavar="ADDRESS", help="Run the checks on the Dask cluster at this address."
)
@options.tolerance
@click.option("--quiet", "-q", is_flag=True, help="Leave out the checks that meet their expectation.")
@click.option("--explain", is_flag=True, help="Give each check's statement, its provers and any hole in its proof.")
@click.option("--proof", is_flag=True, help="Tell each certified claim's proof in a few numbered steps.")
def check(watch: bool, timeout: float, jobs: int, tolerance: str, **given: Any) -> int:
    """Decide the claims in property files and folders.

    \b
    Exit status: 0 every expectation was met; 1 a verdict differs from its
    expectation, or a verdict or value from the baseline; 2 bad input;
    3 something is unknown; 4 internal error.
    """
    settings = Options(
        timeout, tolerance, jobs, given["folder"] and str(given["folder"]), pictures=given["form"] == "html"
    )
    settings = replace(settings, scheduler=given.pop("scheduler"), memory=given.pop("memory"))
    settings = replace(settings, statements=given["explain"], proofs=given.pop("proof"), lean=bool(given["lean"]))
    settings = _with_evidence(settings, given)
    if watch:
        from verifier.cli import watching

        watching.watch(given["paths"], lambda: _Run(settings, **given).finish())
    return _Run(settings, **given).finish()


def _with_evidence(settings: Options, given: dict[str, Any]) -> Options:
    smt2, cross_check, required = map(given.pop, ("smt2", "cross_check", "require_certificates"))
    if cross_check and not importlib.util.find_spec("cvc5"):
        raise InputError(Code.FILE, "`--cross-check` needs cvc5", "install it with `pip install cvc5`")
    if smt2 and settings.scheduler:
        raise click.UsageError("`--smt2` writes on this machine, so leave out `--scheduler`")
    settings = replace(settings, certificates=bool(given["certificates"]), require_certificates=required)
    return replace(settings, smt2=smt2 and str(smt2), cross_check=cross_check)


@dataclass
class _Run:
    settings: Options
    paths: tuple[str, ...]
    form: str
    output: Path | None
    keywords: tuple[str, ...]
    fail_fast: bool
    baseline: Path | None
    folder: Path | None
    certificates: Path | None
    lean: Path | None
    quiet: bool
    explain: bool
    results: list[Result] = field(default_factory=list)
    stopped: bool = False

    def finish(self) -> int:
        """Runs, reports, and gives the exit status."""
        files, narrator = property_files(self.paths), text.Narrator(self.explain, self.quiet)
        stored = None
        if self.baseline:
            from verifier.report import baseline

            stored = baseline.read(self.baseline, files)
        writes = self.output or self.certificates or self.lean
        outputs = Outputs([*named_files(files), *filter(None, [self.baseline])] if writes else ())
        export = self._export(outputs)
        save = self._saver(outputs, export)
        if self.output:
            outputs.reserve(self.output)
        with Meter(files, self._live) as meter:
            self._collect(meter, narrator, save, export)
        changes = None if stored is None else baseline.compare(stored, self.results, self._looked_for(files))
        self._report(outputs, narrator, changes)
        status = exit_status(self.results)
        return 1 if status in (0, 3) and any(change.fails for change in changes or ()) else status

    def _export(self, outputs: Outputs) -> Export | None:
        if not self.lean:
            return None
        from verifier.lean.export import Export

        return Export(outputs, self.lean)

    def _saver(self, outputs: Outputs, export: Export | None) -> Callable[[Result], list[Result]]:
        """Writes the files that go with a result, and gives what is to be reported. A failure costs no verdict."""
        if self.settings.smt2:
            outputs.reserve_folder(Path(self.settings.smt2))
        if not (self.certificates or self.folder or export):
            return lambda result: [result]
        from verifier.cli.folders import Certificates, Counterexamples

        certificates = self.certificates and Certificates(outputs, self.certificates)
        counterexamples = self.folder and Counterexamples(outputs, self.folder)

        def save(result: Result) -> list[Result]:
            result, *notes = export.saved(result) if export and isinstance(result, Checked | Shown) else [result]
            if not isinstance(result, Checked):
                return [result]
            reported = certificates.saved(result) if certificates else [result]
            return [*reported, *notes, *(counterexamples.save(result) if counterexamples else ())]

        return save

    @property
    def _live(self) -> bool:
        return self.form == "text" and not self.output

    def _chosen(self, name: str) -> bool:
        return not self.keywords or any(keyword.casefold() in name.casefold() for keyword in self.keywords)

    def _looked_for(self, files: list[Path]) -> Callable[[dict[str, Any]], bool]:
        """Tells of a stored result whether this run would have met it. An error may hide any statement."""
        from verifier.run.suite import is_unread

        unread = any(isinstance(each, Checked) and is_unread(each.heading) for each in self.results)
        complete = not (self.stopped or unread) and exit_status(self.results) not in (2, 4)
        names = set(map(str, files))

        def looked_for(stored: dict[str, Any]) -> bool:
            left_out = stored["file"] not in names and os.path.exists(stored["file"])
            return complete and not left_out and self._chosen(stored["name"])

        return looked_for

    def _collect(
        self,
        meter: Meter,
        narrator: text.Narrator,
        save: Callable[[Result], list[Result]],
        export: Export | None,
    ) -> None:
        from verifier.cli.workers import command_pool
        from verifier.run.suite import run_paths

        def wanted(heading: Heading) -> bool:
            if chosen := self._chosen(heading.name):
                meter.plan()
            return chosen

        def record(result: Result) -> None:
            self.results.append(result)
            meter.count(result)
            is_error = isinstance(result, Diagnostic | Fault)
            if lines := list(narrator.lines(result) if self._live or is_error else ()):
                with meter.lifted():
                    terminal.echo(lines, err=is_error)

        with command_pool() as pool, closing(run_paths(self.paths, self.settings, wanted, pool)) as run:
            for result in run:
                for each in (reported := save(result)):
                    record(each)
                if self.fail_fast and exit_status(reported) not in (0, 3):
                    self.stopped = True
                    file = result.heading.file if isinstance(result, Checked | Shown) else result.file
                    record(Note(file or self.paths[0], "`--fail-fast` stopped the run here"))
                    break
        if all(isinstance(each, Note) for each in self.results):
            message = "no statement has a name that holds " + " or ".join(f"`{each}`" for each in self.keywords)
            record(InputError(Code.NOTHING, message, "give `-k` a part of a name, in any letter case").diagnostic())
        if export and any(isinstance(each, Checked) for each in self.results):  # else an earlier one is kept
            try:
                record(Note(str(self.lean), export.finish()))
            except InputError as error:
                record(error.diagnostic())

    def _report(self, outputs: Outputs, narrator: text.Narrator, changes: list[Change] | None) -> None:
        if not self._live:
            if self.form == "text":
                report = text.render(self.results, self.explain, self.quiet, changes)
            else:
                report = formats.render(self.form, self.results, changes)
            if not self.output:
                click.echo(report.encode("utf-8", "backslashreplace"), nl=False)
                if changes is not None and self.form in ("markdown", "latex"):  # which have no place for them
                    terminal.echo(text.change_lines(changes), err=True)
                return
            try:
                outputs.write(self.output, report)
            except InputError:
                click.echo(text.render(self.results, self.explain, self.quiet, changes), nl=False)  # so it is not lost
                raise
        terminal.echo(
            narrator.closing(self.results, changes), err=bool(self.output and is_standard_output(self.output))
        )
