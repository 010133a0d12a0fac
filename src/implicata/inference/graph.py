"""Builds the int8 ONNX graph of the encoder from RoBERTa's weights and our pruning and adapters."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

Array = NDArray[Any]

HEAD_WIDTH = 64
PROJECTIONS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
"""Our names for the linear maps of a layer, and RoBERTa's."""

# With 7-bit weights, no pair of products can overflow the 16-bit sums of CPUs that lack VNNI.
_LARGEST_WEIGHT = 63
_CONTRIB = "com.microsoft"


def build_graph(base: Callable[[str], Array], ours: Mapping[str, Array], layers: int) -> ModelProto:
    """A graph from `embedded` (rows × tokens × width) and `mask` (rows × 1) to each row's state at its mask.

    Every activation scale is fixed in `ours`, so a row's result cannot depend on the rows beside it.
    """
    graph = _Graph(base, ours)
    states = graph.norm("embedded", "embeddings.LayerNorm")
    for layer in range(layers):
        states = graph.layer(states, layer, mask_only=layer == layers - 1)
    inputs = [
        helper.make_tensor_value_info("embedded", TensorProto.FLOAT, ["rows", "tokens", graph.width]),
        helper.make_tensor_value_info("mask", TensorProto.INT64, ["rows", 1]),
    ]
    output = helper.make_tensor_value_info(states, TensorProto.FLOAT, ["rows", 1, graph.width])
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(_CONTRIB, 1)],
        ir_version=8,
    )


class _Graph:
    def __init__(self, base: Callable[[str], Array], ours: Mapping[str, Array]) -> None:
        self.base, self.ours = base, ours
        self.width = len(base("embeddings.LayerNorm.bias"))
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def norm(self, states: str, name: str) -> str:
        scale, shift = self.base(f"{name}.weight"), self.base(f"{name}.bias")
        return self.add("LayerNormalization", states, scale, shift, epsilon=1e-5)

    def quantised(self, states: str, name: str) -> str:
        """The input of a linear map in 8 bits. Each channel has its own step, which tames RoBERTa's outliers."""
        scaled = self.add("Mul", states, 1 / self.ours[f"{name}.step"])
        return self.add("QuantizeLinear", scaled, np.array(1, np.float32), self.ours[f"{name}.zero"].reshape(()))

    def linear(self, quantised: str, layer: int, name: str, fed_by: str | None = None) -> str:
        source, ours = f"encoder.layer.{layer}.{PROJECTIONS[name]}", f"layers.{layer}.{name}"
        weight = self.base(f"{source}.weight")
        weight = weight[self.ours.get(f"{ours}.rows", ...)][:, self.ours.get(f"{ours}.columns", slice(None))]
        if f"{ours}.a" in self.ours:
            weight = weight + self.ours[f"{ours}.b"].astype(np.float64) @ self.ours[f"{ours}.a"]
        feed = f"layers.{layer}.{fed_by or name}"
        weight = weight * self.ours[f"{feed}.step"]
        step = np.abs(weight).max(1) / _LARGEST_WEIGHT + 1e-12
        return self.add(
            "MatMulIntegerToFloat",
            quantised,
            np.rint(weight / step[:, None]).astype(np.int8).T,
            np.array(1, np.float32),
            step.astype(np.float32),
            self.ours[f"{feed}.zero"].reshape(()),
            "",
            self.ours.get(f"{ours}.bias", self.base(f"{source}.bias")),
            domain=_CONTRIB,
        )

    def at_mask(self, states: str) -> str:
        return self.add("Unsqueeze", self.add("GatherND", states, "mask", batch_dims=1), np.array([1]))

    def layer(self, states: str, layer: int, mask_only: bool) -> str:
        def projected(values: str, name: str) -> str:
            return self.linear(self.quantised(values, f"layers.{layer}.{name}"), layer, name)

        asking = read = self.quantised(states, f"layers.{layer}.key")
        if mask_only:
            states, asking = self.at_mask(states), self.at_mask(read)
        attended = self.add(
            "MultiHeadAttention",
            self.linear(asking, layer, "query", fed_by="key"),
            self.linear(read, layer, "key"),
            self.linear(read, layer, "value", fed_by="key"),
            num_heads=len(self.ours[f"layers.{layer}.mix.step"]) // HEAD_WIDTH,
            domain=_CONTRIB,
        )
        prefix = f"encoder.layer.{layer}"
        states = self.norm(self.add("Add", states, projected(attended, "mix")), f"{prefix}.attention.output.LayerNorm")
        hidden = self.add("Gelu", projected(states, "up"), domain=_CONTRIB)
        return self.norm(self.add("Add", states, projected(hidden, "down")), f"{prefix}.output.LayerNorm")
