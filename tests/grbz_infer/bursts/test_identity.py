import numpy as np
import pytest

from grbz_infer.bursts import identity, marks
from grbz_infer.bursts.identity import identify
from grbz_infer.bursts.measurements import Measurement, Measurements
from grbz_infer.bursts.names import bare_name, gcn_key, named_day
from grbz_infer.readers.catalog import read_catalog

NOON = 58_000.5


def row(name, seconds=None, ra=None, dec=0.0):
    values = {} if seconds is None else {"trigger_time": NOON + seconds / 86_400}
    return Measurement(name, values | ({} if ra is None else {"ra": ra, "dec": dec}))


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (row("GRB 990101A"), row("grb990101a"), True),
        (row("GRB 080916C"), row("bn080916009"), True),
        (row("GRB 130504C"), row("GRB130504978"), True),  # which has no redshift
        (row("GRB 251202A / EP251202a"), row("EP251202a"), True),
        (row("GRB 080916A"), row("GRB 080916C"), False),
        (row("GRB 080916"), row("GRB 080916C"), False),
        (row("GRB 990101", 0), row("990101", 20_000), False),
        (row("EP991217a"), row("GRB 991217A"), False),
        (row("B1"), row("N1"), False),
        (row(""), row(""), False),
        (row("unknown"), row("unknown"), False),
        (row("a", 0, 10), row("b", 100, 12), True),
        (row("a", 0, 359), row("b", 100, 1), True),
        (row("a", 0, 10), row("b", 1, 100), False),
        (row("a", 0, 10), row("b", 1000, 10), False),
        (row("a", 0), row("b", 100), False),
        (row("GRB 990101A", 0, 10), row("GRB 990101B", 100, 10), False),
    ],
)
def test_two_rows(first, second, same):
    for rows in ([first, second], [second, first]):
        table = Measurements.of(rows)
        table.values[marks.CATALOGUE] = np.arange(2.0)
        assert identify(table).tolist() == [0, 0 if same else 1]


def test_a_third_row_does_not_chain_two_named_bursts():
    rows = [row("GRB 990101A", 0, 10), row("mine", 90, 10), row("GRB 990101B", 100, 10)]
    assert identify(Measurements.of(rows)).tolist() == [0, 1, 1]


def test_the_day_in_a_name():
    from astropy.time import Time

    assert named_day("GRB 080916C") == Time("2008-09-16").mjd
    assert named_day("970228") == Time("1997-02-28").mjd
    assert np.isnan([named_day("GRB 081345A"), named_day("SIM1")]).all()


def test_the_work_grows_with_the_rows_even_if_all_times_are_the_same(monkeypatch):
    compared, compare = [], identity.seconds_apart
    monkeypatch.setattr(
        identity, "seconds_apart", lambda a, b: compared.append(len(a.time)) or compare(a, b)
    )
    rng, n = np.random.default_rng(0), 20_000
    values = {"trigger_time": np.full(n, NOON), "ra": rng.uniform(0, 360, n), "dec": np.zeros(n)}
    identify(Measurements(np.full(n, ""), values))
    assert 0 < sum(compared) < 10 * n


@pytest.mark.parametrize("export", ["2020_default", "2024_all"])
def test_times_and_positions_alone_give_grbwebs_pairs(data_file, gbm_file, export):
    lines = data_file("redshifts/grbweb_Summary_table.txt").read_text("latin-1").splitlines()
    cells = (line.split()[:2] for line in lines if line.split() and line.split()[0][:3] == "GRB")
    truth = {
        bare_name(fermi): gcn_key(gcn)
        for gcn, fermi in cells
        if "*" not in gcn and fermi[:3] == "GRB"
    }
    rows = read_catalog([gbm_file, data_file(f"swift/grb_table_{export}_columns.txt")]).measurements
    burst, names = identify(rows, {}).tolist(), [gcn_key(name) for name in rows.names.tolist()]
    swift_name_of = dict(zip(burst[4041:], names[4041:], strict=True))
    found = {
        names[at]: swift_name_of[burst[at]] for at in range(4041) if burst[at] in swift_name_of
    }
    true = {f: gcn for f, gcn in truth.items() if gcn in names[4041:] and f in names[:4041]}
    assert {fermi for fermi, gcn in found.items() if truth.get(fermi, gcn) != gcn} == set()
    assert len(true.items() & found.items()) >= 0.97 * len(true) > 450
    assert (found["080916406"], found.get("080916009", "080916C")) == ("080916A", "080916C")
