import numpy as np
import pytest

from grbz_infer.outputs.kept import kept_columns
from grbz_infer.readers.catalog import read_catalog
from grbz_infer.readers.tables.formats import delimited


@pytest.mark.parametrize(
    "late", ["", "7", " 7.50", "007", "nan", "1e-300", "9" * 17, "0." + "3" * 40]
)
@pytest.mark.parametrize("early", ["", "12", "1.5"])
def test_a_long_file_is_kept_as_a_short_one_would_be(tmp_path, monkeypatch, early, late):
    rows = [f"B{row},{row + 3}.0,1e-6,{early if row < 250 else late},x y" for row in range(300)]
    (path := tmp_path / "bursts.csv").write_text(
        "\n".join(["name,t90,fluence,odd,note", *rows, ""])
    )

    def kept():
        columns = kept_columns(read_catalog(path, keep_columns=True).tables, ())
        return [(c.name, c.data.dtype, str(np.ma.asarray(c.data).tolist())) for c in columns]

    by_numpy = kept()
    monkeypatch.setattr(delimited, "_HEAD_LINES", 1000)
    assert by_numpy == kept()
    assert late != "nan" or by_numpy[3][1].kind == "f"
    assert (by_numpy[3][1].kind == "i") == ({early, late} - {""} in ({"7"}, {"12"}, {"7", "12"}))
