"""The public files that training reads: where each comes from, and where it is kept."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from grbz_infer.bursts.filters import passband_of
from grbz_infer.errors import InputError


class Source(NamedTuple):
    """One public file."""

    path: str
    """Where `fetch` puts it, within the data folder."""
    url: str
    """The file's address or, with `by_hand`, that of the page that exports it."""
    expects: bytes
    """Something near the start of the real file, which an error page lacks."""
    converted_path: str | None = None
    """Where a copy in another format may stand instead."""
    by_hand: bool = False


def _vizier(table: str) -> Source:
    query = {"REQUEST": "doQuery", "LANG": "ADQL", "FORMAT": "csv"}
    url = "https://tapvizier.cds.unistra.fr/TAPVizieR/tap/sync?" + urlencode(
        query | {"QUERY": f'SELECT * FROM "{table}"'}
    )
    return Source(f"konus/{table.replace('/', '_')}.csv", url, b"recno")


_BAT = "https://swift.gsfc.nasa.gov/results/batgrbcat/summary_cflux/summary_general_info/"
_SWIFT = "https://swift.gsfc.nasa.gov/archive/grb_table/"
_GZIP = b"\x1f\x8b"
_RAW = "https://raw.githubusercontent.com/"
_CURVES = "griffin-h/lightcurve_fitting/7dd2d437e64dd0b20bf9cb9dbe400be10dcd9624/"
_SAMPLES = "JPalmerio/GRB_population_model/a98af1487e29f3572655bd6c7258c15d9f9a5eae/catalogs/"
_PYGRBZ = "dcorre/pyGRBz/4955e9454a19fcc409649ad623c31d5bec66cc64/pyGRBz/transmissions/"
_ZMODULE = "nyavorak/zmodule/e65e5af2f66ac980569c20fcd2393a295a9da915/pyGRBz/pyGRBz/transmissions/"
_CAMERAS = {
    "grond": (_PYGRBZ, "g r i z J H Ks"),
    "ratir": (_PYGRBZ, "r i Z Y J H"),
    "fors2": (_PYGRBZ, "R I z"),
    "isaac": (_PYGRBZ, "J H Ks"),
    "cafos": (_PYGRBZ, "R I"),
    "laica": (_PYGRBZ, "V"),
    "gmos": (_PYGRBZ, "i z"),
    "niri": (_PYGRBZ, "J H K"),
    "colibri": (_ZMODULE, "g r i z y J H gri zy"),
    "hawki": (_ZMODULE, "Y J H Ks"),
}
_WIDE = {"atlas_c": "ATLAS_cyan.txt", "atlas_o": "ATLAS_orange.txt", "goto_l": "GOTO_GOTO.L.dat"}

SOURCES = {
    "gbm": Source(
        "gbm/heasarc_fermigbrst.tdat.gz",
        "https://heasarc.gsfc.nasa.gov/FTP/heasarc/dbase/dump/heasarc_fermigbrst.tdat.gz",
        _GZIP,
        "gbm/fermigbrst.fits",
    ),
    "konus1_bursts": _vizier("J/ApJ/850/161/grbs"),
    "konus1_spectra": _vizier("J/ApJ/850/161/table3"),
    "konus2_bursts": _vizier("J/ApJ/908/83/table1"),
    "konus2_spectra": _vizier("J/ApJ/908/83/table2"),
    "konus2_fluxes": _vizier("J/ApJ/908/83/table4"),
    "bat_redshifts": Source(
        "redshifts/GRBlist_redshift_BAT.txt", _BAT + "GRBlist_redshift_BAT.txt", b"GRBname"
    ),
    "bat_bursts": Source("swift/summary_general.txt", _BAT + "summary_general.txt", b"GRBname"),
    "grbweb": Source(
        "redshifts/grbweb_Summary_table.txt",
        "https://user-web.icecube.wisc.edu/~grbweb_public/Summary_table.txt",
        b"GRB_name",
    ),
    "greiner": Source(
        "redshifts/greiner.html",
        "https://www.mpe.mpg.de/~jcg/grbgen.html",
        b"GRB",
        "redshifts/greiner.csv",
    ),
    "swift_all": Source("swift/grb_table_2024_all_columns.txt", _SWIFT, b"BAT T90", by_hand=True),
    "circulars": Source(
        "circulars/archive.json.tar.gz",
        "https://gcn.nasa.gov/circulars/archive.json.tar.gz",
        _GZIP,
        "circulars/archive.jsonl.gz",
    ),
    "shoals": Source(
        "samples/shoals.txt",
        "https://raw.githubusercontent.com/JPalmerio/GRB_population_model/"
        "a98af1487e29f3572655bd6c7258c15d9f9a5eae/catalogs/SHOALS_cat/SHOALS_cat_OG.txt",
        b"SHOALS GRB Sample",
    ),
    "hosts": Source(
        "hosts/blanchard2016.txt",
        f"{_RAW}krittisharma/frb_host_sharma2024/9d8dd7758a85270e3fa05798735638f1717cab96/"
        "other_transients_data/blanchard_et_al.txt",
        b"Tie Objects",
    ),
    "narendra": Source(
        "peers/narendra2025_cross_validation.csv",
        "https://raw.githubusercontent.com/gammarayapp/GRB-Web-App/"
        "b27b9d32156d292808cf0be3828984e056d65aac/Results/"
        "10fCVResults_with_catOutl_correlation_plot.csv",
        b"Zphot",
    ),
    "grblc": Source(
        "photometry/grblc.zip",
        "https://github.com/SLAC-Gamma-Rays/grbLC/archive/"
        "5d829912a2edbd057dcb939b9a980b0cd2e70eed.zip",
        b"PK\x03\x04",
        "photometry/grblc/grbinfo.txt",  # an unpacked copy, with mag_files/ beside it
    ),
    **{
        f"uvot_{band.lower()}": Source(
            f"photometry/filters/Swift_UVOT.{band}.dat",
            f"{_RAW}{_CURVES}lightcurve_fitting/filters/Swift_UVOT.{band}.dat",
            b".000000 0.000000",
        )
        for band in "UBV"
    },
    "uvot_white": Source(
        "photometry/filters/Swift_UVOT.white.dat",
        f"{_RAW}sncosmo/sncosmo.github.io/beca7f429cf82f5bfd218e397e3762b81cbeac80/"
        "data/bandpasses/swift/Swift_UVOT.white.dat",
        b"1597.495",
    ),
    **{
        passband_of(band, camera): Source(
            f"photometry/filters/{camera}_{band}.txt", f"{_RAW}{repo}{camera}/{band}.txt", b"0.0"
        )
        for camera, (repo, bands) in _CAMERAS.items()
        for band in bands.split()
    },
    **{
        name: Source(
            f"photometry/filters/{file}",
            "https://github.com/griffin-h/lightcurve_fitting/tree/master/lightcurve_fitting/filters",
            b"0.0",
            by_hand=True,
        )
        for name, file in _WIDE.items()
    },
    "bat6": Source("samples/extended_bat6.txt", f"{_RAW}{_SAMPLES}BAT6_cat/eBAT6_cat.txt", b"BAT6"),
    "pygrbz_seds": Source(
        "peers/pygrbz_seds.csv",
        "https://github.com/dcorre/pyGRBz/tree/4955e9454a19fcc409649ad623c31d5bec66cc64/"
        "pyGRBz/data/sed",
        b"mag_limit",
        by_hand=True,
    ),
}


def data_folder() -> Path:
    """The folder that `GRBZ_DATA` names."""
    if not os.environ.get("GRBZ_DATA"):
        raise InputError("set GRBZ_DATA to the folder for the public catalogues")
    return Path(os.environ["GRBZ_DATA"])


def find(source: Source, folder: Path) -> Path | None:
    """The source's file, if it is there."""
    paths = (folder / name for name in (source.path, source.converted_path) if name)
    return next((path for path in paths if path.is_file()), None)


class DataFiles:
    """Hands out the files in a data folder, and remembers which were asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.used: set[Path] = set()

    def __getitem__(self, name: str) -> Path:
        source = SOURCES[name]
        path = find(source, self.folder)
        if path is None:
            remedy = (
                f"export it from {source.url}" if source.by_hand else "run python -m train fetch"
            )
            raise InputError(f"{self.folder / source.path} is missing; {remedy}")
        self.used.add(path)
        return path
