"""Each option that a message advises is run, and must give points that are used."""

import re
import shlex

import pytest

from grbz_infer.cli.main import run

_OPTION = re.compile(r"--(?:column|filter) '[^']*'|--system (?:AB|Vega)|--trigger-time T")
_TRIGGER = "2033-04-05T06:00:00"


def _two(header, first, second):
    return f"filter,mag,{header}\ng,22.5,{first}\nr,20,{second}\n"


@pytest.mark.parametrize("command", [[], ["burst", "--photometry"]])
@pytest.mark.parametrize(
    ("text", "count"),
    [
        (_two("flag", 1, 0), 3),
        (_two("mag_err,seen", ",False", "0.1,True"), 3),
        (_two("mag_err,type", ",U", "0.1,D"), 1),
        (_two("mag_err,comment", ",a 3-sigma upper limit", "0.1,"), 1),
        (_two("comment", "in Vega", "cloudy"), 1),
        (_two("system", "AB", "USNO"), 1),
        (_two("rms", 0.1, 0.2), 2),
        (_two("AB_offset", 0.1, 0.2), 1),
        (_two("A_V", 0.3, 0.3), 3),
        (_two("frame", "rest", "rest"), 1),
        (_two("time", 0.5, 1.5), 3),
        (_two("epoch", 0.5, 1.5), 2),
        (_two("obs_time_x", 0.5, 1.5), 3),
        ("g,r,i,scatter_rms\n22.5,20,19.8,0.1\n", 1),
        (_two("date", "2033-04-05", "2033-04-06"), 1),
        (_two("jd", 0.5, 1.5), 2),
        (_two("jd", 2463692.8, 2463692.9), 1),
        (_two("time", 63692.31, 63692.42), 2),
        (_two("time (s),time (d)", "100,0.5", "200,0.6"), 1),
        (_two("magnitude", 22, 21), 1),
        (_two("detected", "maybe", "yes"), 1),
        (_two("redshift", 1, 2), 1),
        ("filter,mag\ng,22.5\nJ,20\n", 2),
        ("filter,mag\ng,22.5\nbessellr,20\n", 2),
        ("# AB, except where marked\nfilter,mag\ng,22.5\nr,20\n", 2),
        ("filter,mag,system\ng,22.5,AB\ni,19.8,AB\nqq,20,AB\n", 3),
        ("filter,flux\ng,2.5\nr,40\n", 1),
        ("filter,mag\ng,2.5\nr,40\n", 1),
        ("filter,mag (uJy)\ng,4\nr,30\n", 1),
        # Those below are notes.
        (_two("time", 0.05, 0.06), 1),
        ("filter,mag,diffmaglim\ng,,22.5\nr,20,22\n", 1),
    ],
)
def test_each_advised_option_works(write, capsys, command, text, count):
    curve = write("5500 0\n5600 1\n6800 1\n6900 0\n")
    arguments = [*command, str(write(text))]
    run(arguments)
    options = _OPTION.findall(capsys.readouterr().err)
    assert len(options) == count
    for option in options:
        words = shlex.split(option.replace("FILE", str(curve)).replace(" T", f" {_TRIGGER}"))
        assert run([*arguments, *words]) == 0, capsys.readouterr().err
        out, notes = capsys.readouterr()
        assert "photometry" in out and "are not used" not in notes, option


@pytest.mark.parametrize(
    ("text", "advice", "line"),
    [
        ("time,mag\n100,19\n200,20\n", "'# filter: r'", "# filter: r\n"),
        ("filter,mag\ng,22.5\nr,20\n", "'# name: GRB 310301A'", "# name: GRB 310301A\n"),
    ],
)
def test_each_advised_line_works(write, capsys, text, advice, line):
    catalog = str(write("name,t90,fluence\nGRB 310301A,30,1e-6\nGRB 310302A,30,1e-6\n"))
    assert run([catalog, str(write(text))]) == 2 and advice in capsys.readouterr().err
    assert run([catalog, str(write(f"# name: GRB 310301A\n{line}{text}"))]) == 0


def test_a_curve_that_may_be_in_either_unit(write, capsys):
    table, rows = str(write("filter,mag,system\nmine,20,AB\nr,23,AB\n")), "1100 0\n1250 1\n1400 0\n"
    assert run([table, "--filter", f"mine={write(rows)}"]) == 2
    assert "'# nm'" in capsys.readouterr().err
    assert run([table, "--filter", f"mine={write('# nm' + chr(10) + rows)}"]) == 0
    assert run([table, "--filter", "mine=nowhere.dat"]) == 2
    assert "neither a known filter nor a file" in capsys.readouterr().err
