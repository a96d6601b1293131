import pytest

from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.photometry.options import PhotometryOptions


@pytest.fixture
def write(tmp_path):
    """Writes some text to a file of its own."""

    def write(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.txt"
        path.write_text(text, "utf-8")
        return path

    return write


@pytest.fixture
def read(write):
    """The catalogue in some texts, paths or tables."""

    def read(*sources, columns=None, **options):
        sources = [write(each) if isinstance(each, str) else each for each in sources]
        return read_catalog(sources, columns, options=PhotometryOptions(**options))

    return read


@pytest.fixture
def points(read):
    """The only burst's points, in words."""

    def points(*sources, **options):
        (photometry,) = read(*sources, **options).measurements.points()
        return [
            f"{p.passband}{'>' if p.is_limit else '='}{p.mag:.2f}"
            + f"+-{p.mag_err:.2f}" * (p.mag_err > 0)
            + " Vega" * (p.system == "Vega")
            + f" @{p.time:.0f}" * (p.time == p.time)
            + f" ebv {p.ebv:g}" * (p.ebv == p.ebv)
            for p in photometry
        ]

    return points
