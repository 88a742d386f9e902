"""Feature extraction inside the graph, so that a network takes samples."""

import numpy as np

from entendre.convert.filterbanks import build_dft_basis, build_mel_filters
from entendre.convert.graphs.writer import GraphWriter

HOP_LENGTH, WINDOW_LENGTH = 160, 400


def add_log_mel(
    graph: GraphWriter, samples: str, window: np.ndarray, filter_shape: tuple[int, int], floor: float, pad_mode: str
) -> str:
    """(1, sample_count) to (1, sample_count // HOP_LENGTH, mel_count). `filter_shape` is (mel_count, fft_size)."""
    mel_count, fft_size = filter_shape
    margin, bin_count = len(window) // 2, fft_size // 2 + 1
    padded = graph.add_node("Pad", graph.add_node("Unsqueeze", samples, [1]), [0, 0, margin] * 2, mode=pad_mode)
    spectrum = graph.add_node("Conv", padded, build_dft_basis(window, fft_size), strides=[HOP_LENGTH])
    spectrum = graph.add_slice(graph.add_transpose(spectrum, 0, 2, 1), 1, 0, -1)
    squares = graph.add_node("Mul", spectrum, spectrum)
    power = graph.add_node("Add", graph.add_slice(squares, 2, 0, bin_count), graph.add_slice(squares, 2, bin_count))
    energies = graph.add_node("MatMul", power, build_mel_filters(mel_count, fft_size))
    return graph.add_node("Log", graph.add_node("Add", energies, np.full(mel_count, floor)))


def add_standardisation(graph: GraphWriter, value: str, min_variance: float = 0.0, epsilon: float = 0.0) -> str:
    """Zero mean and unit variance over axis 1. `epsilon` is added to the standard deviation."""
    centred = graph.add_node("Sub", value, graph.add_node("ReduceMean", value, [1]))
    variance = graph.add_node("ReduceMean", graph.add_node("Mul", centred, centred), [1])
    deviation = graph.add_node("Sqrt", graph.add_node("Max", variance, min_variance))
    return graph.add_node("Div", centred, graph.add_node("Add", deviation, epsilon))
