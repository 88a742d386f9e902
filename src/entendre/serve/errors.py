"""Error responses, in one format for every route: the one that OpenAI's clients read."""

from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from entendre.errors import InputError, LimitError

CLIENT_ERRORS = (HTTPException, InputError, RequestValidationError, ValidationError)

_MAX_MESSAGE_LENGTH = 500  # a message may quote the request


def build_overload_error(reason: str) -> HTTPException:
    return HTTPException(503, f"{reason}; try again", {"Retry-After": "1"})


def describe_error(error: Exception) -> tuple[int, dict[str, Any]]:
    """The status and the `error` object for one of `CLIENT_ERRORS`."""
    status, message, parameter = 413 if isinstance(error, LimitError) else 400, str(error), None
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
        if message.startswith("Part exceeded"):  # Starlette's 400 for a form field that is too large
            status = 413
    elif isinstance(error, RequestValidationError | ValidationError):
        first = error.errors()[0]
        parameter = next((str(part) for part in first["loc"] if part != "body"), None)
        message = f"{parameter or 'the request'}: {first['msg']}"
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            return describe_error(cause)
    return status, {
        "message": message[:_MAX_MESSAGE_LENGTH].encode(errors="replace").decode(),
        "type": "server_error" if status >= 500 else "invalid_request_error",
        "param": parameter,
        "code": {413: "too_large", 499: "disconnected"}.get(status) or HTTPStatus(status).name.lower(),
    }


def build_error_response(error: Exception) -> JSONResponse:
    status, details = describe_error(error)
    return JSONResponse({"error": details}, status, getattr(error, "headers", None))
