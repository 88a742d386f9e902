"""Opening ONNX networks, the same way everywhere."""

from pathlib import Path

import onnxruntime

from entendre.errors import EntendreError, InputError, is_out_of_memory
from entendre.runtime.threads import get_thread_limit


def open_network(path: Path, threads: int | None = None) -> onnxruntime.InferenceSession:
    """`threads` defaults to `get_thread_limit`, and without a limit to every physical core."""
    onnxruntime.disable_telemetry_events()  # Windows ignores ORT_DISABLE_TELEMETRY
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or get_thread_limit() or 0
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # a pattern is kept per input length, and every clip has its own
    options.enable_mem_reuse = False  # a buffer that is kept for a later node raises the peak, and saves no time
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # a waiting thread uses no CPU
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        if is_out_of_memory(error):
            raise EntendreError(f"{path}: not enough memory to load the network") from error
        raise InputError(f"{path}: missing, half-written or damaged; copy or build the model again") from error
