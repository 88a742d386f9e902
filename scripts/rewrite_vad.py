"""Make the package's silero_vad.onnx from Silero's own file: the same weights and results, in a quarter of the time.

    python scripts/rewrite_vad.py silero_vad_16k_sequence.onnx src/entendre/audio/silero_vad.onnx

ONNX Runtime runs a convolution frame by frame, and these have four steps at most. As matrix products they take all the
frames at once.
"""

import sys

import numpy as np
import onnx
import onnxruntime
from onnx.numpy_helper import from_array, to_array

STRIDES = (1, 2, 2, 1)
LAYER = """
    padded{n} = Pad(layer{n}, one_step_each_side)
    gathered{n} = Gather <axis = 1> (padded{n}, steps{n})
    stacked{n} = Reshape(gathered{n}, last_two_joined)
    product{n} = MatMul(stacked{n}, weight{n})
    biased{n} = Add(product{n}, bias{n})
    layer{following} = Relu(biased{n})"""
NETWORK = """
<ir_version: 8, opset_import: ["": 16]>
silero (float[N, 576] input, float[1, 1, 128] h, float[1, 1, 128] c)
    => (float[N] speech_probs, float[1, 1, 128] hn, float[1, 1, 128] cn)
<int64[4] mirrored = {0, 0, 0, 64}, int64[3] in_blocks = {0, 5, 128}, int64[8] block_pairs = {0, 1, 1, 2, 2, 3, 3, 4},
 int64[3] in_windows = {0, 4, 256}, int64[6] one_step_each_side = {0, 1, 0, 0, 1, 0},
 int64[3] last_two_joined = {0, 0, -1}, int64[1] flat = {-1}> {
    padded = Pad <mode = "reflect"> (input, mirrored)
    blocks = Reshape(padded, in_blocks)
    pairs = Gather <axis = 1> (blocks, block_pairs)
    windows = Reshape(pairs, in_windows)
    spectrum = MatMul(windows, basis)
    squares = Mul(spectrum, spectrum)
    real, imaginary = Split <axis = 2> (squares)
    power = Add(real, imaginary)
    layer0 = Sqrt(power)
    LAYERS
    states, hn, cn = LSTM <hidden_size = 128> (layer4, lstm_input, lstm_state, lstm_bias, "", h, c)
    active = Relu(states)
    product = MatMul(active, output_weight)
    logits = Add(product, output_bias)
    speech = Sigmoid(logits)
    speech_probs = Reshape(speech, flat)
}"""


def rewritten(original):
    given = {tensor.name: to_array(tensor) for tensor in original.graph.initializer}
    lstm = next(node for node in original.graph.node if node.op_type == "LSTM")
    arrays = dict(zip(("lstm_input", "lstm_state", "lstm_bias"), map(given.get, lstm.input[1:4]), strict=True))
    arrays["basis"] = given["stft.forward_basis_buffer"][:, 0].T
    arrays["output_weight"], arrays["output_bias"] = given["output.weight"][0], given["output.bias"]
    starts = np.arange(4)
    for n, stride in enumerate(STRIDES):
        starts = np.arange(0, len(starts), stride)
        weight = given[f"encoder.{n}.weight"]
        arrays[f"steps{n}"] = starts[:, None] + np.arange(3)
        arrays[f"weight{n}"], arrays[f"bias{n}"] = weight.T.reshape(-1, len(weight)), given[f"encoder.{n}.bias"]
    layers = "".join(LAYER.format(n=n, following=n + 1) for n in range(len(STRIDES)))
    network = onnx.parser.parse_model(NETWORK.replace("LAYERS", layers))
    network.graph.initializer.extend(from_array(array, name) for name, array in arrays.items())
    return network


def outputs(network):
    rng, state = np.random.default_rng(0), np.zeros((1, 1, 128), np.float32)
    frames = (np.sin(np.arange(576) * rng.uniform(0, 0.3, (64, 1))) + rng.normal(0, 0.1, (64, 576))).astype(np.float32)
    session = onnxruntime.InferenceSession(network.SerializeToString())
    return np.concatenate(session.run(None, {"input": frames, "h": state, "c": state}), axis=None)


if __name__ == "__main__":
    original = onnx.load(sys.argv[1])
    network = rewritten(original)
    np.testing.assert_allclose(outputs(network), outputs(original), rtol=1e-3, atol=1e-4)
    onnx.save(network, sys.argv[2])
