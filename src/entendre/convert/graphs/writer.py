"""Writing an ONNX graph over a checkpoint's tensors, with only one of them in memory at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

import numpy as np
from onnx import GraphProto, ModelProto, TensorProto, helper, numpy_helper

from entendre.convert.checkpoint import Checkpoint
from entendre.errors import InputError

_IR_VERSION, _OPSETS = 10, {"": 20, "com.microsoft": 1}
_INT8_RANGE = 64  # seven bits keep the sums from saturating on processors without VNNI

Shape = Sequence[int | str]


class GraphWriter:
    """Each method adds nodes and returns the name of their output. `name` is a module's path in the checkpoint."""

    def __init__(self, file: IO[bytes], checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self._file = file
        self._value_names = (f"v{index}" for index in count())

    def add_input(self, name: str, shape: Shape, dtype: type = np.float32) -> str:
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._append(input=[helper.make_tensor_value_info(name, element_type, shape)])
        return name

    def add_outputs(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            output = helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
            self._append(node=[helper.make_node("Identity", [value], [name])], output=[output])

    def add_constant(self, value: Any) -> str:
        array, name = np.asarray(value), next(self._value_names)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._append(initializer=[numpy_helper.from_array(array, name)])
        return name

    def add_node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a value, None for an omitted one, or a constant."""
        names = [
            value if isinstance(value, str) else "" if value is None else self.add_constant(value) for value in inputs
        ]
        output = next(self._value_names)
        self._append(node=[helper.make_node(operator, names, [output], **attributes)])
        return output

    def add_slice(self, value: str, axis: int, start: int, end: int = 2**62) -> str:
        return self.add_node("Slice", value, [start], [end], [axis])

    def add_transpose(self, value: str, *permutation: int) -> str:
        return self.add_node("Transpose", value, perm=permutation)

    def add_linear(self, value: str, name: str, scale: float = 1.0) -> str:
        """A linear layer or a pointwise convolution over the last axis, times `scale`, with int8 weights."""
        weight, bias = self.checkpoint.read_tensor(f"{name}.weight"), self._read_bias(name)
        quantised, steps = quantise_rows(weight.reshape(len(weight), -1))
        bias = None if bias is None else bias * scale
        return self.add_node(
            "DynamicQuantizeMatMul", value, quantised.T, steps * scale, None, bias, domain="com.microsoft"
        )

    def add_convolution(self, value: str, name: str, **attributes: Any) -> str:
        weight = self.checkpoint.read_tensor(f"{name}.weight")
        return self.add_node("Conv", value, weight, self._read_bias(name), **attributes)

    def add_layer_norm(self, value: str, name: str, epsilon: float = 1e-5) -> str:
        weight = self.checkpoint.read_tensor(f"{name}.weight")
        return self.add_node("LayerNormalization", value, weight, self._read_bias(name), epsilon=epsilon)

    def add_activation(self, value: str, kind: str) -> str:
        if kind in ("silu", "swish"):
            return self.add_node("Mul", value, self.add_node("Sigmoid", value))
        if kind not in ("relu", "gelu"):
            raise InputError(f"{self.checkpoint.directory}: unsupported activation {kind!r}; use gelu, relu or silu")
        return self.add_node(kind.capitalize(), value)

    def add_glu(self, value: str, width: int) -> str:
        """A gated linear unit over the last axis, whose size is twice `width`."""
        gate = self.add_node("Sigmoid", self.add_slice(value, -1, width))
        return self.add_node("Mul", self.add_slice(value, -1, 0, width), gate)

    def add_head_split(self, value: str, head_count: int, transposed: bool = False) -> str:
        """(batch, time, width) to (batch, head, time, head_width), or with the last two axes `transposed`."""
        heads = self.add_node("Reshape", value, [0, 0, head_count, -1])
        return self.add_transpose(heads, *((0, 2, 3, 1) if transposed else (0, 2, 1, 3)))

    def add_head_merge(self, weights: str, values: str) -> str:
        """Apply attention `weights` to `values`, and return (batch, time, width)."""
        attended = self.add_transpose(self.add_node("MatMul", weights, values), 0, 2, 1, 3)
        return self.add_node("Reshape", attended, [0, 0, -1])

    def _read_bias(self, name: str) -> np.ndarray | None:
        return self.checkpoint.read_tensor(f"{name}.bias") if self.checkpoint.has_tensor(f"{name}.bias") else None

    def _append(self, **fields: Any) -> None:
        # A protobuf parser merges concatenated messages, and appends their repeated fields.
        self._file.write(ModelProto(graph=GraphProto(**fields)).SerializeToString())


def quantise_rows(matrix: np.ndarray, limit: int = _INT8_RANGE) -> tuple[np.ndarray, np.ndarray]:
    """int8 values whose magnitude is at most `limit`, and each row's step size."""
    steps = np.maximum(np.abs(matrix).max(axis=1) / limit, np.finfo(np.float32).tiny)
    return np.rint(matrix / steps[:, None]).astype(np.int8), steps


@contextmanager
def open_graph_writer(path: Path, checkpoint: Checkpoint) -> Iterator[GraphWriter]:
    opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
    header = ModelProto(ir_version=_IR_VERSION, opset_import=opsets, graph=GraphProto(name=path.stem))
    with path.open("wb") as file:
        file.write(header.SerializeToString())
        yield GraphWriter(file, checkpoint)
