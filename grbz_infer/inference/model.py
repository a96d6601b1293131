"""One exported model, loaded into onnxruntime."""

import hashlib
import json
import os
import threading
from functools import cached_property
from math import exp, log, nan

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from grbz_infer.arrays import Each
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.bursts.known import KnownBursts
from grbz_infer.inference.closed_form import Base, ClosedForm
from grbz_infer.inference.distribution import Distribution
from grbz_infer.inference.features import Intake, Usual, as_matrix
from grbz_infer.inference.missions import Shift
from grbz_infer.manifests import (
    DEFAULT_MODEL,
    SHIPPED,
    SWIFT_MODEL,
    damaged,
    find_model,
    read_manifest,
    read_shipped,
)

INPUT = "bursts"
OUTPUTS = ["estimates", "parameters"]
BASES_KEY = "base_log_z"

QUANTILES = {"z_est": 0.5, "z_lo68": 0.16, "z_hi68": 0.84, "z_lo90": 0.05, "z_hi90": 0.95}
THRESHOLDS = {"p_z_gt_2": 2.0, "p_z_gt_4": 4.0}
ESTIMATES = (*QUANTILES, *THRESHOLDS)
"""The columns of the graph's `estimates`."""
PARAMETERS = ("location", "scale", "base", "excess")
"""The columns of the graph's `parameters`: p(z), and how far the inputs lie beyond training."""
REIONISATION_Z = 6.0
SUPERNOVA_Z = 0.5
"""Out to about here, a burst's supernova can be seen from the ground."""

_BASE = len(ESTIMATES) + PARAMETERS.index("base")
_NO_OUTPUTS = [0 if name == "base" else nan for name in (*ESTIMATES, *PARAMETERS)]


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """A single-threaded session.

    Callers run blocks of rows in their own threads. With its own, onnxruntime would sum the trees
    in an order that depends on their number, and print affinity errors under Slurm or taskset.
    """
    onnxruntime.disable_telemetry_events()  # all that is left if the host program imported it first
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class _LoneBurst(threading.local):
    """A thread's arrays for one burst, bound to a session once: that saves a quarter of a run."""

    def __init__(self, session: onnxruntime.InferenceSession, inputs: int) -> None:
        rows, wrap = 2, onnxruntime.OrtValue.ortvalue_from_numpy  # two, as in `Model.run`
        self.matrix = np.zeros((rows, inputs), np.float32)
        outputs = [np.zeros((rows, len(each)), np.float32) for each in (ESTIMATES, PARAMETERS)]
        self.binding, self.firsts = session.io_binding(), [output[0] for output in outputs]
        self.binding.bind_ortvalue_input(INPUT, wrap(self.matrix))
        for name, output in zip(OUTPUTS, outputs, strict=True):
            self.binding.bind_ortvalue_output(name, wrap(output))


class Model:
    """A graph and its manifest."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        self.folder = find_model(model)
        self.manifest = manifest = read_manifest(self.folder)
        self.name = str(manifest["name"])
        try:
            graph = (self.folder / "model.onnx").read_bytes()
            if hashlib.sha256(graph).hexdigest() != manifest["graph_sha256"]:
                raise ValueError("model.onnx does not match the hash in its manifest")
            self._session = open_session(graph)
            metadata = self._session.get_modelmeta().custom_metadata_map
            self.bases = [Base(table) for table in json.loads(metadata[BASES_KEY])]
            low, high = manifest["band_kev"]
            self.intake = Intake(
                tuple(entry["name"] for entry in manifest["inputs"]),
                tuple(map(tuple, manifest["requires"])),
                (float(low), float(high)),
                manifest["fit"],
                tuple(Usual(n, float(c), float(s)) for n, c, s in manifest.get("usual", ())),
            )
            if ",".join(self.intake.inputs) != metadata["inputs"]:
                raise ValueError("the manifest's inputs are not the graph's")
            if unknown := set(self.intake.inputs) - FIELDS.keys():
                raise ValueError(f"it needs the unknown field {min(unknown)}")
            self._lone = _LoneBurst(self._session, len(self.intake.inputs))
            self.known = KnownBursts(manifest["training_bursts"])
        except KeyError as error:
            raise damaged(self.folder, f"it has no {error}") from error
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise damaged(self.folder, error) from error

    @property
    def prior(self) -> Distribution:
        """The smoothed distribution of the training redshifts."""
        return ClosedForm(self.bases, 0.0, 1.0)

    @cached_property
    def _cuts(self) -> list[list[float]]:
        return [base.log_odds([REIONISATION_Z, SUPERNOVA_Z]).tolist() for base in self.bases]

    @cached_property
    def shifts(self) -> dict[str, Shift]:
        """The missions' own priors, which were fitted for the two default models alone."""
        if self.folder not in (SHIPPED / DEFAULT_MODEL, SHIPPED / SWIFT_MODEL):
            return {}
        return {name: Shift(**each) for name, each in read_shipped("missions")["shifts"].items()}

    def estimates(self, location: Each, scale: Each, base_index: Each) -> list[Each]:
        """The graph's `ESTIMATES`, for a p(z) that has been moved since."""
        closed = ClosedForm(self.bases, location, scale, base_index)
        both = (closed.ppf(list(QUANTILES.values())), closed.sf(list(THRESHOLDS.values())))
        columns = np.concatenate(both, axis=-1).T
        return list(columns if closed.shape else columns.tolist())

    def run(self, matrix: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        """The `ESTIMATES` and the `PARAMETERS` of each row of inputs."""
        if len(matrix) == 1:  # a lone row would take a matrix kernel that rounds differently
            return [output[:1] for output in self.run(matrix.repeat(2, axis=0))]
        outputs: list[NDArray[np.float32]] = self._session.run(OUTPUTS, {INPUT: matrix})
        return outputs

    def run_one(self, inputs: list[float]) -> list[float]:
        """`run` for one burst, with its outputs in one list."""
        lone = self._lone
        lone.matrix[:] = inputs
        self._session.run_with_iobinding(lone.binding)
        estimates, parameters = lone.firsts
        outputs: list[float] = estimates.tolist() + parameters.tolist()
        return outputs

    def run_each(self, inputs: list[Each], wanted: Each) -> list[Each]:
        """`run` as a value or a column for each output: NaN, and base 0, where not `wanted`."""
        if wanted is False:
            return [*_NO_OUTPUTS]
        if wanted is True:
            outputs: list[Each] = self.run_one(inputs)
            outputs[_BASE] = int(outputs[_BASE])
            return outputs
        matrix = as_matrix(inputs, len(wanted))
        if wanted.all():
            outputs = [column for output in self.run(matrix) for column in output.T]
        else:
            table = np.repeat(np.array(_NO_OUTPUTS, np.float32)[:, None], len(wanted), axis=1)
            if wanted.any():
                table[:, wanted] = np.hstack(self.run(matrix[wanted])).T
            outputs = list(table)
        outputs[_BASE] = outputs[_BASE].astype(np.uint8)
        return outputs

    def draw_and_tails(
        self, location: Each, scale: Each, base_index: Each, quantile: Each
    ) -> tuple[Each, Each, Each]:
        """The redshift at a quantile, P(z > 6) and P(z < 0.5), which the graph does not give."""
        if isinstance(location, float):  # a ClosedForm would cost as much as the graph
            at = location + scale * log(quantile / (1 - quantile))
            far, near = self._cuts[base_index]
            return (
                float(self.bases[base_index].redshift(at)),
                1 / (1 + exp((far - location) / scale)),
                1 / (1 + exp((location - near) / scale)),
            )
        closed = ClosedForm(self.bases, location, scale, base_index)
        draw = closed.ppf(quantile[:, None])[:, 0]
        return draw, closed.sf(REIONISATION_Z), closed.cdf(SUPERNOVA_Z)
