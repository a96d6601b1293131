"""Each way of writing a point gives that point."""

import io

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.table import QTable, Table
from astropy.time import Time

from grbz_infer.bursts.photometry import MICROJANSKY
from grbz_infer.errors import InputError

DROPOUT = ["g>24.00", "r=21.50+-0.10"]
TIMED = ["g>24.00 @1800", "r=21.50+-0.10 @7200"]
BURST = "name,trigger_time\nGRB 330405A,2033-04-05T06:00:00\n"
TRIGGER = Time("2033-04-05T06:00:00")


@pytest.mark.parametrize(
    "text",
    [
        "filter,mag,mag_err,is_upper_limit\ng,24,,True\nr,21.5,0.1,False\n",
        "filter,mag,magerr,ulim\ng,24,0.3,1.0\nr,21.5,0.1,0.0\n",
        "filter,mag,uncertainty,non_detection\ng,24,,y\nr,21.5,0.1,n\n",
        "band,magnitude,error,isDetected\ng,24,0.05,0\nr,21.5,0.1,1\n",
        "filter,mag,e_mag,status\ng,24,,upperlim\nr,21.5,0.1,valid\n",
        "filter,mag,dmag,limit\ng,24,,UL\nr,21.5,0.1,\n",
        "filter,mag,mag_err\ng,24,inf\nr,21.5,0.1\n",
        "filter,mag,mag_err\ng,24,NaN\nr,21.5,0.1\n",
        "filter,mag,mag_err\ng,24,99\nr,21.5,0.1\n",
        "filter,mag,mag_err,depth\ng,99,99,24\nr,21.5,0.1,23\n",
        "filter,mag,mag_err,maglim\ng,-99,-99,24\nr,21.5,0.1,-99\n",
        "filter,mag,mag_err,limmag,ul\ng,,,24,1\nr,21.5,0.1,23,0\n",
        "filter,mag,mag_err_lo,mag_err_hi\ng,<24,,\nr,21.5,-0.08,0.12\n",
        "filter,mag,mag_err\ng,24,UL\nr,21.5,0.1\n",
        "filter,mag,mag_err,limit\ng,24,,24\nr,21.5,0.1,23\n",
        "Filter,m_AB,±\ng,>24,\nr,21.5,0.1\n",
        "filter,mag,snr\ng,>24,\nr,21.5,10.86\n",
        "filter\tMag^a\ng\t>24.0^b\nr\t21.5 +or- 0.1*\n",
        "filter,mag\ng,≥ 24\nr,21.50(10)\n",
        "filter,mag\ng,>24\nr,21.5 (0.1)\n",
        "filter,flux (uJy),flux_err\ng,<0.912,\nr,9.12,0.84\n",
        "filter,flux_mJy,e_flux,detected\ng,9.12e-4,3.04e-4,0\nr,9.12e-3,8.4e-4,1\n",
        "filter,flux,fluxerr,zp\ng,,0.8373,25\nr,25.12,2.31,25\n",
        "filter,flux,error,flux_unit,flux_limit\ng,,,nJy,912\nr,9.12e-6,8.4e-7,Jy,\n",
        "g,r,r_err\n>24,21.5,0.1\n",
        "g;r;dr\n>2,4E+01;2,15E+01;0,1\n",
        "l_gmag gmag rmag e_rmag\n> 24 21.5 0.1\n",
        "mag_g,mag_g_lim,mag_r,err\n,24,21.5,0.1\n",
        "flux_g (uJy),flux_r (uJy),flux_r_err\n<0.912,9.12,0.84\n",
    ],
)
def test_limits_errors_and_fluxes(points, text):
    assert points(text) == DROPOUT


@pytest.mark.parametrize(
    "text",
    [
        "filter,mag,mag_err,limit (5 sigma)\ng,,,23.445\nr,21.5,0.1,23\n",
        "filter,mag,mag_err,fiveSigmaDepth\ng,,,23.445\nr,21.5,0.1,23\n",
        "filter,mag,mag_err,limit_sigma\ng,>23.445,,5\nr,21.5,0.1,\n",
        "# Errors are 1 sigma, and upper limits are 5 sigma\nfilter,mag\ng,>23.445\nr,21.5+-0.1\n",
        "id,filter,mag,magerr,limiting_mag,instrument_id,origin\n"
        "310301001,ztfg,,,23.445,1,\n310301002,ztfr,21.5,0.1,23,1,\n",
    ],
)
def test_a_limit_at_five_sigma_is_brought_to_three(points, text):
    assert points(text) == DROPOUT  # 2.5 log10(5 / 3) = 0.555


def test_a_flux_stays_a_flux(read):
    text = "filter,flux (mJy),flux_err,ul\ng,-0.002,0.003,1\nr,0.004,0.003,0\n"
    (own,) = read(text).measurements.points()
    assert own.flux * MICROJANSKY == pytest.approx([-2, 4]) and not own.is_limit.any()
    assert own.flux_err * MICROJANSKY == pytest.approx([3, 3])
    table = QTable({"filter": ["J"], "flux": [2e-28] * u.Unit("erg / (s cm2 Hz)")})
    ((point,),) = read(table).measurements.points()
    assert (point.mag, point.system) == (pytest.approx(table["flux"][0].to(u.ABmag).value), "AB")


@pytest.mark.parametrize("rows", [1, 400])
def test_an_empty_error_is_unknown_and_nan_is_a_limit_in_files_of_any_length(read, rows):
    text = "filter,mag,mag_err\n" + "r,21.5,0.1\n" * rows + "i,21,\ng,24,nan\n"
    assert read(text).measurements.points()[0].is_limit[-3:].tolist() == [False, False, True]


def test_nan_is_no_limit_where_the_table_marks_its_limits(points):
    text = "filter,mag,mag_err,detected\ng,24,nan,no\nr,21.5,nan,yes\n"
    assert points(text) == points(pd.read_csv(io.StringIO(text))) == ["g>24.00", "r=21.50"]


def _timed(header, first, second, above=""):
    return f"{above}filter,mag,{header}\ng,>24,{first}\nr,21.5+-0.1,{second}\n"


@pytest.mark.parametrize(
    "text",
    [
        _timed("time", 1800, 7200),
        _timed("T-T0 (days since trigger)", 1 / 48, 1 / 12),
        _timed("time", 1 / 48, 1 / 12),
        _timed("hours_since_burst", 0.5, 2),
        _timed("Δt (h)", 0.5, 2),
        _timed("dt", "30 min", "2 h"),
        _timed("time,time_unit", "30,min", "2,hours"),
        _timed("epoch,t (ks)", "1,1.8", "2,7.2"),
        _timed("time", 30, 120, "# Times are in minutes, and exposure times in seconds.\n"),
        _timed("time", 30, 120, "# time_unit: min\n"),
        _timed("t_start (min),t_stop", "20,40", "100,140"),
        _timed("T_start,Exposure (s)", "1700,200", "7000,400"),
        *(
            _timed(header, *(getattr(TRIGGER + [0.5, 2] * u.h, kind)))
            for header in ("time", "mjd", "JD", "time (d)")
            for kind in ("mjd", "jd", "isot")
        ),
        _timed("DATE-OBS", "2033-04-05 06:30", "2033-04-05T10:00:00+02:00"),
        _timed("Date (UT)", "2033 Apr 5.270833", "2033 April 05.333333"),
        _timed("date", "5 Apr 2033 06:30", "05.04.2033 08:00:00"),
        _timed("date,UT", "2033/04/05,06:30:00", "2033/04/05,08:00"),
        _timed("ut_start,ut_end", "2033-04-05T06:20,2033-04-05T06:40", "2033-04-05T08:00,"),
    ],
)
def test_times(points, text):
    assert points(BURST, text) == points(text, trigger_time=TRIGGER) == TIMED


def test_times_in_memory(points):
    moments = TRIGGER + [0.5, 2] * u.h
    table = {"filter": ["g", "r"], "mag": [">24", "21.5+-0.1"]}
    for each in (
        Table(table | {"time": moments}),
        pd.DataFrame(table | {"time": moments.datetime64}),
        table | {"date": moments.datetime64},
        table | {"date": list(moments.datetime)},
    ):
        assert points(each, trigger_time=TRIGGER.jd) == TIMED


def test_seconds_in_the_range_of_mjds_stay_seconds(points):
    assert points(_timed("time", 54000.5, 61200))[1].endswith("@61200")


def test_the_trigger_time_is_the_bursts_own(read, points):
    text = _timed("name,mjd", *(f"330405A,{TRIGGER.mjd + h / 24}" for h in (0.5, 2)))
    assert points(BURST, text, trigger_time=60_000) == TIMED
    assert "--trigger-time was not used" in read(BURST, text, trigger_time=60_000).notes[0]
    assert points("# T0 = 2033-04-05 06:00:00\n" + text) == TIMED
    with pytest.raises(InputError, match="over a year from the trigger"):
        read(text, trigger_time=60_000)
    with pytest.raises(InputError, match="give a table with the columns name and trigger_time"):
        read(text.replace("330405A", "330405B", 1), trigger_time=TRIGGER)


@pytest.mark.parametrize(
    ("remark", "vega"),
    [
        ("All magnitudes are in the AB system.", ""),
        ("system: vega", "rRJ"),
        ("J, H and Ks are Vega magnitudes, tied to 2MASS", "RJ"),
        ("griz and R are AB, and JHK are Vega", "J"),
        ("AB for griz, Vega for BVRI and the NIR", "RJ"),
        ("Magnitudes are AB, except for JHK (Vega).", "J"),
        ("Converted from Vega to AB.", ""),
    ],
)
def test_systems_in_remarks(points, remark, vega):
    table = "filter,mag\nr,20\nR,20\nJ,20\n"
    for text in (f"# {remark}\n{table}", f"{table}# {remark}\n"):
        if ":" not in remark or text.startswith("#"):
            assert "".join(each[0] for each in points(text) if "Vega" in each) == vega


def test_systems_in_columns_and_the_option(points):
    for header in ("phot_sys", "magsys", "mag_unit"):
        assert points(f"filter,mag,{header}\nR,20,AB\n", system="Vega") == ["R=20.00"]
    assert points("Rmag (AB),Jmag (Vega)\n20,19\n") == ["R=20.00", "J=19.00 Vega"]
    table = "filter,mag\nr,20\nR,20\nJ,20\n"
    assert points(table, system="AB") == ["r=20.00", "R=20.00", "J=20.00"]
    assert points(table, system="Vega") == ["r=20.00", "R=20.00 Vega", "J=20.00 Vega"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("filter,mag,A_lambda\nr,21,0.5\n", "r=20.50 ebv 0"),
        ("filter,mag,extinction,mag_corr\nr,21,0.5,20.5\n", "r=20.50 ebv 0"),
        ("filter,mag,extinction,corrected\nr,21,0.5,yes\n", "r=21.00 ebv 0"),
        ("filter,mag,E(B-V)\nr,21,0.2\n", "r=21.00 ebv 0.2"),
        ("filter,mag,GalExtCorr\nr,21,n\n", "r=21.00"),
        ("#MW_corrected: yes\nfilter,mag\nr,21\n", "r=21.00 ebv 0"),
        ("filter,mag\nr,21\nNote. Corrected for Galactic extinction.\n", "r=21.00 ebv 0"),
        ("# Not corrected for reddening of E(B-V) = 0.3\nfilter,mag\nr,21\n", "r=21.00 ebv 0.3"),
        ("# Corrected for the host's extinction\nfilter,mag\nr,21\n", "r=21.00"),
    ],
)
def test_extinction(points, text, expected):
    assert points(text) == [expected]


MRT = """Title: The afterglow of GRB 330405A
Authors: de la Vega A.
Table: Photometry
================================================================================
Byte-by-byte Description of file: t1.txt
--------------------------------------------------------------------------------
   Bytes Format Units Label  Explanations
--------------------------------------------------------------------------------
   1-  3 F3.1   h     Time   Since the trigger
       5 A1     ---   Filt   Filter
       7 A1     ---   l_mag  Limit flag on mag
   9- 12 F4.1   mag   mag    Magnitude (1)
  14- 16 F3.1   mag   e_mag  ? The 1{sigma} error
--------------------------------------------------------------------------------
Note (1): On the AB system, and corrected
          for Galactic extinction.
--------------------------------------------------------------------------------
0.5 B > 24.0
2.0 J   21.5 0.1
"""
LATEX = r"""\begin{deluxetable}{lccc}
\tablecaption{Photometry of GRB~330405A}
\tablehead{\colhead{$\Delta t$} & \colhead{Filter} & \colhead{Magnitude\tablenotemark{a}} \\
\colhead{(hr)} & \colhead{} & \colhead{}}
\startdata
0.5 & $B$ & $>24.0$ \\
2.0 & $J$ & $21.5 \pm 0.1$\tablenotemark{b} \\
\enddata
\tablecomments{Magnitudes are AB, and are corrected for Galactic extinction.}
\end{deluxetable}
"""
JOURNAL = """Table 3
Observations of GRB 330405A
Time (h)\tFilter\tMag^a\t
0.5\tB\t>24.0\t
2.0\tJ\t21.5 +or- 0.1\t

Notes.
^a AB magnitudes, corrected for Galactic extinction.
"""
PYGRBZ = """#name:GRB330405A
#MW_corrected: yes
#Av_host:0.4
time band mag mag_err zp phot_sys detection
1800 B 24.0 0.05 - AB 0
7200 J 21.5 0.1 - AB 1
"""


@pytest.mark.parametrize("text", [MRT, LATEX, JOURNAL, PYGRBZ])
def test_published_shapes(read, points, text):
    assert points(text) == ["B>24.00 @1800 ebv 0", "J=21.50+-0.10 @7200 ebv 0"]
    assert "330405A" in read(text).measurements.names[0]


@pytest.mark.parametrize("suffix", ["ecsv", "fits", "vot", "parquet"])
def test_self_describing_files(points, tmp_path, suffix):
    table = Table({"band": ["B", "J"], "mag": [24, 21.5], "t": [0.5, 2] * u.h, "tag": ["UL", "ok"]})
    table["mag"].description = "AB magnitude"
    table.write(path := tmp_path / f"a.{suffix}", format={"vot": "votable"}.get(suffix))
    assert points(path) == ["B>24.00 @1800", "J=21.50 @7200"]


@pytest.mark.parametrize("suffix", ["ecsv", "fits"])
def test_metadata(points, tmp_path, suffix):
    table = Table({"band": ["B"], "mag": [22.0]}, meta={"MAGSYS": "AB", "EBV": 0.1})
    table.write(path := tmp_path / f"a.{suffix}")
    assert points(path) == points(table) == ["B=22.00 ebv 0.1"]


def test_nmma_is_ab_and_its_x_rays_and_radio_are_noted(read, points):
    text = (
        "2033-04-05T06:30:00.000 bessellb 24 inf\n2033-04-05T08:00:00.000 2massj 21.5 0.1\n"
        "2033-04-05T08:00:00.000 X-ray-1keV 41.0 0.2\n2033-04-06T08:00:00.000 radio-6GHz 1 inf\n"
    )
    assert points(BURST, text) == ["B>24.00 @1800", "J=21.50+-0.10 @7200"]
    assert "2 rows, from row 3, were left out: 'X-ray-1keV', 'radio" in read(BURST, text).notes[0]


def test_the_telescope_chooses_the_curve(points):
    text = "filter,mag,telescope,system\nz,20,GROND,AB\nV,19,Swift/UVOT,AB\nK,0.1,VLA,\nz,20,,AB\n"
    assert points(text) == ["grond::z=20.00", "uvot_v=19.00", "z=20.00"]


@pytest.mark.parametrize(("heading", "scale"), [("", 1), ("nm,T\n", 10), ("# curve\n", 1e4)])
def test_a_curve_of_ones_own(read, write, heading, scale):
    rows = ((5000, 0), (5500, 0.8), (6500, 0.8), (7000, 0))
    curve = write(heading + "".join(f"{at / scale},{response}\n" for at, response in rows))
    filters = {"mine": curve, "F2": "i", "Ha": "ignore"}
    catalog = read("filter,mag\nmine,20\nF2,20\nHa,?!\n", filters=filters, system="AB")
    own, other = catalog.measurements.points()[0].passband
    assert own.response(np.array([4900, 5250, 6000])) == pytest.approx([0, 0.4, 0.8])
    assert other == "i" and "'Ha': as --filter asks" in catalog.notes[0]


def test_a_long_file_is_read_as_its_rows_are(read):
    random = np.random.default_rng(0)
    names = [f"GRB 3304{day:02}A" for day in random.integers(1, 29, 3000)]
    names[2500] = "a name that is far longer than any in the first rows"
    mags = [f"{'>' * (row > 900 and row % 7 == 0)}{20 + row / 1000}" for row in range(3000)]
    for last in (2400, 3000):
        table = {"name": names, "filter": ["g", "r", "i"] * 1000, "mag": mags}
        table = pd.DataFrame(table | {"time": 100.0 + np.arange(3000)})[:last]
        got = read(table.to_csv(index=False)).measurements
        assert got.names.tolist() == table.name.unique().tolist()
        for name, own in zip(got.names, got.points(), strict=True):
            rows = table[table.name == name]
            assert own.time.tolist() == rows.time.tolist()
            assert own.passband.tolist() == rows["filter"].tolist()
            assert own.is_limit.tolist() == rows.mag.str.startswith(">").tolist()
