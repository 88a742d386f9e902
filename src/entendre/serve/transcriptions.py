"""OpenAI's transcription API."""

import io
import json
import math
import zlib
from collections.abc import Iterator
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Form, Request, UploadFile
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from pydantic import BaseModel, Field

from entendre.corpus import Row
from entendre.corpus.writers import SUBTITLE_FORMATS, write_results
from entendre.errors import InputError
from entendre.model.audio_input import AudioInput
from entendre.records import Result
from entendre.serve.parameters import check_parameter_name, decode_parameters, merge_parameters
from entendre.serve.schemas import ClientOptions
from entendre.serve.service import Service, Upload

router = APIRouter(prefix="/v1", tags=["OpenAI"])

_MAX_REPORTED_DAMAGE_COUNT = 50

# OpenAI's fields that have no effect here. Azure's client adds `api-version` to every query.
_INERT_PARAMETERS = (
    *("language", "languages[]", "prompt", "temperature", "include[]", "chunking_strategy", "api-version"),
    *("known_speaker_names[]", "known_speaker_references[]"),
)
# OpenAI's clients send an array as a repeated field.
_ARRAY_OPTIONS = {"keywords[]": "boost", "boost[]": "boost", "intents[]": "intents"}


class Transcription(BaseModel):
    """`language`, `prompt` and `temperature` are accepted and have no effect. `/v1/understand`'s options apply."""

    file: UploadFile
    model: str = Field("", description="Any name.")
    response_format: Literal["json", "text", "verbose_json", "srt", "vtt"] = "json"
    granularities: list[Literal["word", "segment"]] = Field([], alias="timestamp_granularities[]")
    keywords: list[str] = Field([], alias="keywords[]", description="Phrases to boost.")
    stream: bool = False


@router.post("/audio/transcriptions")
async def transcribe(
    request: Request, form: Annotated[Transcription, Form(media_type="multipart/form-data")]
) -> Response:
    """The words of an audio file."""
    service: Service = request.app.state.service
    if form.stream and form.response_format not in ("json", "text"):
        raise InputError("stream needs the response_format json or text")
    options, upload = await _read_options(request), Upload(form.file)
    if options.readable is None and form.response_format in SUBTITLE_FORMATS:
        options = options.model_copy(update={"readable": True})

    def transcribe_audio(audio: AudioInput) -> Response:
        model = options.customise_model(service.model)
        results = [result for result in model.results(audio) if result.words]
        response = _build_response(results, upload.seconds, model.settings.language, form)
        if audio.damage:  # no format of OpenAI's has a field for it
            response.headers["Entendre-Damage"] = "; ".join(map(str, audio.damage[:_MAX_REPORTED_DAMAGE_COUNT]))
        return response

    return await service.run_on_upload(request, upload, transcribe_audio)


@router.get("/models")
async def list_models(request: Request) -> dict[str, Any]:
    """The one model that is served."""
    return {"object": "list", "data": [await retrieve_model(request, "")]}


@router.get("/models/{name:path}")
async def retrieve_model(request: Request, name: str) -> dict[str, Any]:
    """The served model, under any name, as in a transcription request."""
    return {"id": request.app.state.service.name, "object": "model", "created": 0, "owned_by": "entendre"}


async def _read_options(request: Request) -> ClientOptions:
    query, form = request.query_params.multi_items(), (await request.form()).multi_items()
    known_names = [*ClientOptions.model_fields, *_INERT_PARAMETERS]
    form_names = [
        *known_names,
        *_ARRAY_OPTIONS,
        *(field.alias or name for name, field in Transcription.model_fields.items()),
    ]
    for name, _ in query:
        check_parameter_name(name, known_names)
    for name, _ in form:
        if not name.startswith("chunking_strategy["):
            check_parameter_name(name, form_names)
    own_items = decode_parameters(item for item in query + form if item[0] in ClientOptions.model_fields)
    arrays: dict[str, list[Any]] = {}
    for name, value in form:
        if name in _ARRAY_OPTIONS:
            arrays.setdefault(_ARRAY_OPTIONS[name], []).append(value)
    return ClientOptions.model_validate(merge_parameters(ClientOptions.model_fields, own_items, arrays.items()))


def _build_response(results: list[Result], seconds: float, language: str, form: Transcription) -> Response:
    text = " ".join(result.text for result in results)
    if form.stream:
        lines = (f"data: {json.dumps(event)}\n\n" for event in _generate_events(results, text))
        return Response("".join(lines), media_type="text/event-stream")
    if form.response_format == "text":
        return PlainTextResponse(f"{text}\n")
    if form.response_format in SUBTITLE_FORMATS:
        write_results(
            ((Row.model_construct(), result) for result in results), subtitles := io.StringIO(), form.response_format
        )
        return PlainTextResponse(subtitles.getvalue())
    answer: dict[str, Any] = {"text": text, "usage": {"type": "duration", "seconds": math.ceil(seconds)}}
    if form.response_format == "verbose_json":
        records = [result.to_dict() for result in results]
        answer |= {"task": "transcribe", "language": language, "duration": round(seconds, 3)}
        answer["segments"] = [_build_segment(number, record) for number, record in enumerate(records)]
        words = (word for record in records for word in record["words"])
        answer["words"] = [{"word": word["text"], "start": word["start"], "end": word["end"]} for word in words]
    return JSONResponse(answer)


def _generate_events(results: list[Result], text: str) -> Iterator[dict[str, str]]:
    for number, result in enumerate(results):
        yield {"type": "transcript.text.delta", "delta": " " * (number > 0) + result.text}
    yield {"type": "transcript.text.done", "text": text}


def _build_segment(number: int, record: dict[str, Any]) -> dict[str, Any]:
    words, encoded = record["words"], record["text"].encode()
    return {
        "id": number,
        "start": words[0]["start"],
        "end": words[-1]["end"],
        "text": record["text"],
        "avg_logprob": float(np.mean([math.log(max(word["confidence"], 1e-3)) for word in words])),
        "compression_ratio": len(encoded) / len(zlib.compress(encoded)),
        # Whisper's own workings, which clients require and this model does not have.
        "seek": 0,
        "tokens": [],
        "temperature": 0.0,
        "no_speech_prob": 0.0,
        **{key: record[key] for key in ("channel", "damage") if key in record},
    }
