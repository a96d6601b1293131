"""The public files that only the afterglow likelihood needs."""

from train.data.sources import Source

_RAW = "https://raw.githubusercontent.com/"
_CURVES = "griffin-h/lightcurve_fitting/7dd2d437e64dd0b20bf9cb9dbe400be10dcd9624/"
_SAMPLES = "JPalmerio/GRB_population_model/a98af1487e29f3572655bd6c7258c15d9f9a5eae/catalogs/"

AFTERGLOW_SOURCES = {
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
    "bat6": Source("samples/extended_bat6.txt", f"{_RAW}{_SAMPLES}BAT6_cat/eBAT6_cat.txt", b"BAT6"),
    "pygrbz_seds": Source(
        "peers/pygrbz_seds.csv",
        "https://github.com/dcorre/pyGRBz/tree/4955e9454a19fcc409649ad623c31d5bec66cc64/"
        "pyGRBz/data/sed",
        b"mag_limit",
        by_hand=True,
    ),
}
