"""The `--threads` option, which every command that computes shares."""

import functools
import inspect
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from threadpoolctl import threadpool_limits

from entendre.runtime.threads import THREADS_VARIABLE, get_thread_limit

_HELP = "CPU threads to compute with. Default: OMP_NUM_THREADS, or the cores that affinity and the container allow."
_PARAMETER = inspect.Parameter(
    "threads",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[int | None, typer.Option(min=1, max=1024, metavar="N", help=_HELP)],
)
# Idle OpenMP (torch) and OpenBLAS (numpy) threads sleep instead of spinning. Each library reads these when it loads.
_NO_SPINNING = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "16"}


def add_threads_option(app: typer.Typer) -> typer.Typer:
    """Give each command of `app` the option."""
    for command in app.registered_commands:
        if command.callback:
            command.callback = _wrap_command(command.callback)
    return app


def _wrap_command(callback: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(callback)
    def run_command(*, threads: int | None = None, **arguments: Any) -> Any:
        threads = threads or get_thread_limit()
        variables = {name: os.environ.get(name, value) for name, value in _NO_SPINNING.items()}
        # ONNX sessions, libraries that load later and child processes all take the limit from the environment.
        variables |= {THREADS_VARIABLE: str(threads)} if threads else {}
        with _set_environment(variables), threadpool_limits(threads):
            return callback(**arguments)

    signature = inspect.signature(callback, eval_str=True)
    run_command.__signature__ = signature.replace(parameters=[*signature.parameters.values(), _PARAMETER])  # type: ignore[attr-defined]
    run_command.__annotations__ = callback.__annotations__ | {_PARAMETER.name: _PARAMETER.annotation}
    return run_command


@contextmanager
def _set_environment(variables: Mapping[str, str]) -> Iterator[None]:
    previous = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(previous)
