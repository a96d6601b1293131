"""One ONNX graph from the stack's three parts: tf2onnx, skl2onnx, tf2onnx."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import tensorflow as tf
import tf2onnx
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType

from grbz_infer.inference.model import BASES_KEY, ESTIMATES, INPUT, OUTPUTS, PARAMETERS, QUANTILES
from train.stack.fitting import CONTEXT, Stack

_OPSETS = {"": 17, "ai.onnx.ml": 3}
_IR_VERSION = 8

Part = tuple[list[onnx.NodeProto], list[onnx.TensorProto]]


def _from_tensorflow(
    function: Callable[..., Any], shapes: dict[str, list[int | None]]
) -> onnx.GraphProto:
    signature = [tf.TensorSpec(shape, tf.float32, name) for name, shape in shapes.items()]
    model, _ = tf2onnx.convert.from_function(
        tf.function(function, autograph=False), input_signature=signature, opset=_OPSETS[""]
    )
    graph: onnx.GraphProto = model.graph
    return graph


def _from_sklearn(forest: Any) -> onnx.GraphProto:
    features = [("features", FloatTensorType([None, forest.n_features_in_]))]
    graph: onnx.GraphProto = convert_sklearn(
        forest, initial_types=features, target_opset=_OPSETS
    ).graph
    return graph


def _gather_by_element(graph: onnx.GraphProto, rows: int) -> None:
    """Look up each row of indices in its own copy of a table, which is several times faster."""
    tables = {constant.name: constant for constant in graph.initializer}
    for node in (node for node in graph.node if node.op_type == "Gather"):
        table = tables[node.input[0]]
        copies = np.tile(onnx.numpy_helper.to_array(table), (rows, 1))
        table.CopyFrom(onnx.numpy_helper.from_array(copies, table.name))
        node.CopyFrom(onnx.helper.make_node("GatherElements", node.input, node.output, axis=1))


def _splice(graph: onnx.GraphProto, part: str, inputs: list[str], outputs: list[str]) -> Part:
    """A part's nodes and constants, wired to the given names.

    Nodes are ordered and named afresh, since the converters' choices vary from run to run.
    """
    ends = [value.name for value in (*graph.input, *graph.output)]
    names = dict(zip(ends, inputs + outputs, strict=True)) | {"": ""}
    maker_of = {output: index for index, node in enumerate(graph.node) for output in node.output}
    order: dict[int, None] = {}

    def visit(wire: str) -> None:
        if wire in maker_of and maker_of[wire] not in order:
            for needed in graph.node[maker_of[wire]].input:
                visit(needed)
            order[maker_of[wire]] = None

    for output in graph.output:
        visit(output.name)
    nodes = [graph.node[index] for index in order]
    for index, node in enumerate(nodes):
        node.name = f"{part}_{node.op_type}_{index}"
        for wires in (node.input, node.output):
            wires[:] = [names.setdefault(name, f"{part}_{len(names)}") for name in wires]
    constants = [constant for constant in graph.initializer if constant.name in names]
    for constant in constants:
        constant.name = names[constant.name]
    return nodes, sorted(constants, key=lambda constant: constant.name)


def build_graph(stack: Stack, name: str) -> bytes:
    """The serialised model: burst fields in; quantiles, tail probabilities and p(z) out."""
    fields = stack.scaling.names
    answers = ["correction", "mean_miss"]
    front = _from_tensorflow(stack.front, {INPUT: [None, len(fields)]})
    head = _from_tensorflow(
        stack.head, {name: [None, 1] for name in answers} | {name: [1, None] for name in CONTEXT}
    )
    _gather_by_element(head, len(QUANTILES))
    parts = (
        _splice(front, "networks", [INPUT], ["features", *CONTEXT]),
        *(
            _splice(_from_sklearn(forest), f"{answer}_forest", ["features"], [answer])
            for forest, answer in zip(stack.forests, answers, strict=True)
        ),
        _splice(head, "distribution", [*answers, *CONTEXT], OUTPUTS),
    )

    def tensor(name: str, columns: tuple[str, ...]) -> onnx.ValueInfoProto:
        shape: list[str | int] = ["bursts", len(columns)]
        return onnx.helper.make_tensor_value_info(
            name, onnx.TensorProto.FLOAT, shape, ",".join(columns)
        )

    graph = onnx.helper.make_graph(
        [node for nodes, _ in parts for node in nodes],
        name,
        [tensor(INPUT, fields)],
        [tensor(OUTPUTS[0], ESTIMATES), tensor(OUTPUTS[1], PARAMETERS)],
        [constant for _, constants in parts for constant in constants],
    )
    model = onnx.helper.make_model(
        graph,
        producer_name="grbz-infer",
        ir_version=_IR_VERSION,
        opset_imports=[onnx.helper.make_opsetid(*opset) for opset in _OPSETS.items()],
    )
    tables = [[float(f"{value:.9g}") for value in stack.base.table]]
    metadata = {
        "inputs": ",".join(fields),
        "estimates": ",".join(ESTIMATES),
        "parameters": ",".join(PARAMETERS),
        BASES_KEY: json.dumps(tables, separators=(",", ":")),
    }
    onnx.helper.set_model_props(model, metadata)
    onnx.checker.check_model(model)
    serialised: bytes = model.SerializeToString()
    return serialised
