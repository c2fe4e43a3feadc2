"""What pictures show, and `cocredo plot`."""

import io
import subprocess
import sys
from contextlib import nullcontext
from itertools import pairwise
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.image import imread
from support import ROOT, cocredo, one, run

from verifier import InputError, Scenario
from verifier.core.figures import Chart, Plane, Stretch, Triangle, labels
from verifier.pictures import plane_geometry
from verifier.protocol.envelopes import Progress, Stopped
from verifier.protocol.messages import Outline
from verifier.protocol.options import Options
from verifier.report import drawing, pictures
from verifier.report.picture_files import save
from verifier.run.suite import run_statement

THREE = """worlds a, b, c
agent Ann { P(a) > 1/2 }
agent Bob { P(a) = 1/4; P(b) = 1/4 }
let both = [Ann, Bob]
"""


def drawn(text, *expressions):
    return Scenario(text).plot(*expressions)._figure


def edges(shape):
    return {(frozenset(edge[:2]), edge.included) for edge in shape.edges}


def test_a_strict_bound_is_an_open_edge_with_hollow_ends():
    ann, bob = drawn(THREE, "both").shapes
    top, left, right = (1, 0), (0.5, 0.5), (0.5, 0)
    assert edges(ann) == {(frozenset(x), True) for x in ((top, left), (top, right))} | {
        (frozenset((left, right)), False)
    }
    assert set(ann.dots) == {(left, False), (right, False)}
    assert (bob.areas, bob.edges, bob.dots) == ((), (), (((0.25, 0.25), True),))


def test_a_union_has_no_edge_inside_it():
    (shape,) = drawn(THREE, "{p in probs where p(a) >= 1/2} or {p in probs where p(a) < 2/3}").shapes
    assert edges(shape) == {(frozenset(x), True) for x in pairwise([(0, 0), (1, 0), (0, 1), (0, 0)])}


def test_a_border_ray_is_accepted_but_its_negation_is_not_rejected():
    figure = drawn("worlds a, b", "model(accept {(2, -1)} reject {} or rays({(-1, 0)}) or {f in gambles where f < 0})")
    accepted, rejected = figure.shapes
    assert isinstance(figure, Plane) and accepted.areas == () and accepted.dots == (((0, 0), False),)
    assert [(edge.included, edge.end[0] / edge.end[1]) for edge in accepted.edges] == [(True, -2)]
    assert [edge.start[0] / edge.start[1] for edge in rejected.edges if edge.start[1] > 0 and not edge.included] == [-2]


small = st.integers(-2, 2).map(fmpq)
limits = st.builds(plane_geometry.Limit, small, small, small, st.sampled_from([">", ">=", ">=", "="]))


def _turn(start, end, point):
    value = (end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0])
    return 0 if abs(value) < 1e-9 else value


def _read_off(shape, point):
    """Whether a reader would take the point for a member: a dot overrides an edge, and an edge an area."""
    for dot in shape.dots:
        if dot.at == point:
            return dot.included
    for start, end, included, _ in shape.edges:
        if not _turn(start, end, point) and min(start, end) <= point <= max(start, end):
            return included
    return any(all(_turn(*side, point) >= 0 for side in pairwise([*area, area[0]])) for area in shape.areas)


@given(st.lists(st.lists(limits.filter(lambda x: x.a or x.b), max_size=3), min_size=1, max_size=3))
def test_a_shape_reads_as_its_set_at_every_point_of_a_grid(cells):
    shape = plane_geometry.of_cells("", cells, fmpq(3), lambda: None, True)
    for x, y in ((x / 2, y / 2) for x in range(-4, 5) for y in range(-4, 5)):
        values = [[(int(a) * x + int(b) * y + int(c), relation) for a, b, c, relation in cell] for cell in cells]
        member = any(all({">": v > 0, ">=": v >= 0, "=": v == 0}[r] for v, r in cell) for cell in values)
        assert _read_off(shape, (x, y)) == member, (x, y)


def test_a_chart_keeps_gaps_open_ends_and_exact_text():
    figure = drawn("worlds a, b", "{p in probs where p(a) < 1/4 or p(a) = 1/2}")
    bar = figure.series[0].bars[0]
    assert bar == ((Stretch(0, 0.25, True, False), Stretch(0.5, 0.5, True, True)), "[0, 1/4) or {1/2}")


def test_what_is_left_out_is_named_and_the_pool_is_kept():
    crowd = Scenario.from_dict({f"A{k}": {"a": k / 10, "b": (10 - k) / 10} for k in range(10)})
    picture = crowd.plot("panel", "hull(panel)")
    assert labels(picture._figure)[-1] == "hull(panel)" and picture.notes == ("3 of 11 are not drawn",)
    figure = drawn(THREE, "Ann", "{p in probs where p(a) * p(b) > 1/9}", "normalize(0)")
    assert labels(figure) == ["Ann"] and len(figure.notes) == 2


@pytest.mark.parametrize(
    ("expressions", "cause"),
    [
        (["Ann", "Ann(a)"], "cannot share a picture"),
        (["no_sure_loss"], "only on two worlds"),
        (["hull"], "a function cannot be drawn"),
        (["[]"], "a list cannot be drawn"),
        (['Ann check "x": true'], "a statement follows"),
        (["Ann", "[Ann,\nBbo]"], "<expression>:2:1: .* unknown name `Bbo`"),
    ],
)
def test_what_cannot_be_drawn_is_an_input_error(expressions, cause):
    with pytest.raises(InputError, match=cause):
        drawn(THREE, *expressions)


def test_a_statement_is_shown_with_its_agents_and_their_pool():
    (figure,) = one(THREE + 'check "": marginalization(hull, both)', pictures=True).explanation.figures
    assert isinstance(figure, Triangle) and labels(figure) == ["Ann", "Bob", "hull(both)"]
    claim = 'check "" for 4 worlds: forall ps in profiles. external_bayesianity(average, ps)'
    (figure,) = one(claim, pictures=True).explanation.figures
    assert isinstance(figure, Chart) and labels(figure) == ["ps[1]", "ps[2]", "pool on the left", "pool on the right"]


def test_pictures_change_no_result():
    text = THREE + 'check "": convex(union(both)) show "": 1/0 show "": hull(both)(a) check "": Ann(a) = 2 and both'

    def told(results):
        return [(x.heading, x.evidence, x.explanation.blocks) if hasattr(x, "heading") else x for x in results]

    assert told(run(text, pictures=True)) == told(run(text))


def test_names_are_not_typeset_as_formulas():
    svg = pictures.render(drawn("worlds `$\\bad{$`, `<b>`, c let _K = probs", "_K"), "svg")
    texts = {"".join(each.itertext()) for each in ElementTree.fromstring(svg).iterfind(".//{*}text")}
    assert {"$\\bad{$", "<b>", "_K"} <= texts


def test_svg_needs_no_matplotlib():
    code = (
        "import sys; sys.modules['matplotlib'] = sys.modules['numpy'] = None; from verifier import Scenario;"
        "print(Scenario('worlds a, b, c').plot('probs')._repr_svg_())"
    )
    written = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True).stdout
    assert ElementTree.fromstring(written).tag == "{http://www.w3.org/2000/svg}svg"


def test_a_cone_ends_at_the_frame():
    figure = drawn("worlds a, b", "posi({(2, -1), (0, 1)})")
    (shape,) = figure.shapes
    assert max(abs(x) for area in shape.areas for corner in area for x in corner) == figure.reach


def test_a_png_is_the_same_way_up_as_an_svg_and_keeps_to_a_clip():
    corner = drawing.Path([drawing.rectangle(0, 0, 99, 99)], fill="#ff0000", clip=[drawing.rectangle(0, 0, 20, 20)])
    pixels = imread(io.BytesIO(save([drawing.Path([[(0, 80), (80, 80)]], "black"), corner], "png")))
    at = len(pixels) / 100  # the page is 100 points high, with margins of 10
    assert list(pixels[int(20 * at), int(20 * at), :3]) == [1, 0, 0]
    assert list(pixels[int(50 * at), int(50 * at), :3]) == [1, 1, 1]


@pytest.mark.parametrize("values", ["0", "{10^300, -10^300}", "10^-320", "{1, 1 + 10^-15}", "{x in reals where x > 1}"])
def test_extreme_values_stay_on_the_page(values):
    page = ElementTree.fromstring(pictures.render(drawn("worlds a, b", values), "svg"))
    assert 270 < float(page.get("viewBox").split()[2]) < 800


def test_plot_writes_each_format_and_replaces_only_a_named_file(tmp_path):
    (tmp_path / "t.prop").write_text(THREE)
    for name, start in (("t.pdf", b"%PDF"), ("t.PNG", b"\x89PNG")):
        assert cocredo("plot", "t.prop", "both", "-o", name, cwd=tmp_path).returncode == 0
        assert (tmp_path / name).read_bytes().startswith(start)
    (tmp_path / "t.svg").write_text("mine")
    for arguments, status in ((["both"], 2), (["both", "-o", "t.prop"], 2), (["normalize(0)", "-o", "t.svg"], 3)):
        assert cocredo("plot", "t.prop", *arguments, cwd=tmp_path).returncode == status
    assert (tmp_path / "t.svg").read_text() == "mine" and (tmp_path / "t.prop").read_text() == THREE


def test_a_picture_that_overruns_costs_no_verdict():
    """The worker announces a final result and then falls silent."""
    result = one('check "": 1 = 2')

    class Silent:
        token = None

        def ask(self, _request, _options, heard):
            heard(Progress())
            heard(Progress(result, 1.0))
            return Stopped("time ran out")

    pool = SimpleNamespace(worker=lambda: nullcontext(Silent()))
    assert run_statement(pool, Outline("token", b"", [result.heading], []), 0, Options()) is result
