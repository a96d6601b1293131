import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from grbz_infer.manifests import shipped_names

ROOT = Path(__file__).parent.parent


def test_the_wheel_is_small_and_runs_outside_the_checkout(tmp_path, example):
    # By way of the source distribution, as pip builds it.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 3e6
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        archive.extractall(site := tmp_path / "site")
    assert len(names) == len(set(names))
    assert {name.split("/")[0].split("-")[0] for name in names} == {"grbz_infer"}
    assert "grbz_infer/py.typed" in names
    assert {f"grbz_infer/models/{name}/model.onnx" for name in shipped_names()} <= set(names)

    script = (
        "import sys, grbz_infer; sys.modules.update(tensorflow=None, sklearn=None, train=None); "
        "estimator = grbz_infer.Estimator(); "
        "print(estimator.model.folder, estimator.predict_table(sys.argv[1]).ok.sum())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, example],
        cwd=site,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == [str(site / "grbz_infer" / "models" / "prompt"), "11"]


def test_a_checkout_needs_no_symbolic_link(tmp_path):
    """Git on Windows checks a link out as a text file. An editable install runs the checkout."""
    for folder in ("grbz_infer", "models"):
        assert not [path for path in (ROOT / folder).rglob("*") if path.is_symlink()]
        shutil.copytree(ROOT / folder, tmp_path / folder)
    script = "import grbz_infer; print(grbz_infer.Estimator().model.folder)"
    found = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert found.strip() == str(tmp_path / "models" / "prompt")
