"""From a torch module to one ONNX file."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from entendre.io.outputs import write_atomically


def export_onnx(
    module: torch.nn.Module, example_inputs: tuple[torch.Tensor, ...], path: Path, quantise: bool = True
) -> None:
    """Export a module whose inputs are shaped (1, time, ...), for any length of time.

    `quantise` stores the weights of linear layers as int8, but not those of a layer reached through an attribute
    named `front_end`: a spectrum spans too many orders of magnitude for eight bits.
    """
    shapes = tuple({1: torch.export.Dim.DYNAMIC} for _ in example_inputs)
    with _quiet(), torch.no_grad(), write_atomically(path) as draft:
        program = torch.onnx.export(module.eval(), example_inputs, dynamic_shapes=shapes, dynamo=True, verbose=False)
        assert program is not None
        exact = [node.name for node in program.model.graph if "front_end" in node.metadata_props.get("namespace", "")]
        for node in program.model.graph:
            node.metadata_props.clear()  # stack traces, with the paths of this machine
        if not quantise:
            program.save(draft, external_data=False)
            return
        # The exporter records shapes that the quantiser's own inference contradicts once it has turned Gemm to MatMul.
        for value in program.model.graph.initializers.values():
            value.shape = None
        whole = draft.with_suffix(".float.onnx")
        program.save(whole, external_data=True)  # one file holds 2 GB at most
        del program
        # Seven bits of range keep the sums from saturating on processors without VNNI.
        quantize_dynamic(
            whole,
            draft,
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=exact,
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The exporter and the quantiser log, warn and print about their own workings."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(before)
