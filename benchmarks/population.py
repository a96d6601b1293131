"""`python -m benchmarks.population`: prints its table of docs/validation/speed.md."""

from math import log
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import GRBZ, measure, simulate
from train.data.sources import DataFiles, data_folder

_SIZES = (4000, 40_000, 400_000)


def main() -> None:
    """Time `population` beside plain scoring, on the GBM catalogue and on simulated ones."""
    print("| Catalogue | `population` | Plain scoring | Ratio | Time / (n ln n) |")
    print("| --- | --: | --: | --: | --: |")
    with TemporaryDirectory() as folder:
        catalogues = {"GBM": (DataFiles(data_folder())["gbm"], 0)}
        for rows in _SIZES:
            path = Path(folder, f"{rows}.fits")
            simulate(rows, path)
            catalogues[f"{rows:,} simulated"] = (path, rows)
        for name, (path, rows) in catalogues.items():
            study, plain = measure(
                [*GRBZ, "population", path],
                [*GRBZ, path, "-o", Path(folder, "z.fits"), "--overwrite"],
                rounds=1 if rows > _SIZES[0] else 3,
            )
            each = f"{study.seconds / rows / log(rows) * 1e6:.1f} µs" if rows else ""
            ratio = study.seconds / plain.seconds
            print(f"| {name} | {study} | {plain.seconds:.2f} s | {ratio:.1f} | {each} |")


if __name__ == "__main__":
    main()
