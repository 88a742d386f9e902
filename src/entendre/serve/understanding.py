"""Entendre's own routes."""

import dataclasses
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, cast

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import TypeAdapter
from starlette.datastructures import UploadFile

from entendre.errors import InputError
from entendre.model.audio_input import AudioInput
from entendre.model.model import Model
from entendre.records import Result
from entendre.serve.access import is_json
from entendre.serve.corrections import build_row
from entendre.serve.domain_description import describe_domain
from entendre.serve.options import MAX_FIELD_BYTES, MAX_PHRASES, MEGABYTE
from entendre.serve.parameters import decode_parameters, merge_parameters
from entendre.serve.schemas import ClientOptions, Correction, TypedText
from entendre.serve.service import Service, Upload

router = APIRouter(prefix="/v1", tags=["Entendre"])

_JSON_OBJECT = TypeAdapter(dict[str, Any])
_FILE = {"type": "string", "format": "binary"}
_FORM = {"file": _FILE} | {
    name: {"type": "string", "default": "", "description": f"{field.description} As JSON."}
    for name, field in ClientOptions.model_fields.items()
}
_BODIES = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": {"type": "object", "properties": _FORM, "required": ["file"]}},
            "application/json": {"schema": TypedText.model_json_schema()},
            "application/octet-stream": {"schema": _FILE},
        },
    }
}


@router.post("/understand", response_model=Result, openapi_extra=_BODIES)
async def understand(request: Request) -> JSONResponse:
    """Exactly one result, for an audio file or for typed text."""
    (result,) = await _compute_results(request, lambda model, audio: [model.understand(audio)])
    return JSONResponse(result.to_dict())


@router.post("/utterances", response_model=list[Result], openapi_extra=_BODIES)
async def utterances(request: Request) -> JSONResponse:
    """The rows that `entendre run` gives: one for a short clip, and one for each utterance of a long recording."""
    results = await _compute_results(request, lambda model, audio: list(model.results(audio)))
    return JSONResponse([result.to_dict() for result in results])


@router.get("/model")
async def describe_model(request: Request) -> dict[str, Any]:
    """What the model can find, and this server's limits."""
    service: Service = request.app.state.service
    options = service.options
    return {
        "name": service.name,
        "language": service.model.settings.language,
        "intents": service.intents,
        "slots": sorted(service.model.schema.slots),
        "lists": sorted(service.model.schema.lists),
        "intent_slots": service.model.schema.intents,
        "limits": {"upload_mb": options.max_upload_mb, "audio_s": options.max_audio_s, "phrases": MAX_PHRASES},
        "watch": dataclasses.asdict(service.domain_watcher.status) if service.domain_watcher else None,
    }


@router.get("/domain")
async def list_intents(request: Request) -> list[dict[str, Any]]:
    """What can be said: each intent, with some phrases for its slots and a few example sentences."""
    service: Service = request.app.state.service
    with service.admit("request"):
        return await service.run_queued(request, lambda: describe_domain(service.model))


@router.post("/manifest-row")
async def build_manifest_row(request: Request, correction: Correction) -> dict[str, Any]:
    """A corrected result as a row to train on: checked against the domain, with its slots as tags in the text."""
    merge_parameters((), request.query_params.multi_items())
    service: Service = request.app.state.service
    return await service.run_queued(request, lambda: build_row(service.model, correction))


async def _compute_results(request: Request, decode: Callable[[Model, AudioInput], list[Result]]) -> list[Result]:
    service: Service = request.app.state.service
    query = decode_parameters(request.query_params.multi_items())
    async with _read_body(request) as (audio, fields):
        if audio is None:
            typed = TypedText.model_validate(merge_parameters(TypedText.model_fields, query, fields))
            return [await service.run_queued(request, lambda: typed.customise_model(service.model).parse(typed.text))]
        options = ClientOptions.model_validate(merge_parameters(ClientOptions.model_fields, query, fields))
        return await service.run_on_upload(
            request, Upload(audio), lambda source: decode(options.customise_model(service.model), source)
        )


@asynccontextmanager
async def _read_body(request: Request) -> AsyncIterator[tuple[UploadFile | None, list[tuple[str, Any]]]]:
    """The audio and the fields of a JSON body, a form, or a body that is the audio itself."""
    if is_json(request):
        yield None, list(_JSON_OBJECT.validate_json(await request.body()).items())
    elif request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form(max_files=1, max_fields=20, max_part_size=MAX_FIELD_BYTES) as form:
            audio = next((value for _, value in form.multi_items() if isinstance(value, UploadFile)), None)
            if audio is None and "text" not in form:
                raise InputError("the form needs an audio file as `file`, or `text`")
            yield audio, decode_parameters(item for item in form.multi_items() if isinstance(item[1], str))
    else:
        with SpooledTemporaryFile(MEGABYTE) as spool:
            body = UploadFile(cast(BinaryIO, spool))
            async for chunk in request.stream():
                await body.write(chunk)
            await body.seek(0)
            if await body.read(1) == b"{":
                raise InputError("send JSON with the header Content-Type: application/json")
            yield body, []
