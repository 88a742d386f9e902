"""The ASGI application: routes, error handlers and middleware."""

from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from entendre.serve import transcriptions, understanding, websocket
from entendre.serve.access import AccessMiddleware
from entendre.serve.errors import CLIENT_ERRORS, build_error_response
from entendre.serve.service import Service

_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

_router = APIRouter(tags=["Operations"])


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="Entendre",
        version=version("entendre"),
        description="Speech in; words, intent and slots out. Live audio goes to the WebSocket at `/v1/stream`.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.state.service = service
    # AccessMiddleware checks the token; this only gives the OpenAPI page a box to type it in.
    documented = [Depends(HTTPBearer(auto_error=False))] if service.options.token else []
    app.include_router(understanding.router, dependencies=documented)
    app.include_router(transcriptions.router, dependencies=documented)
    app.include_router(websocket.router)
    app.include_router(_router)
    app.mount("/page", StaticFiles(directory=_PAGE))
    for kind in (*CLIENT_ERRORS, ClientDisconnect):
        app.add_exception_handler(kind, _handle_error)
    app.add_middleware(AccessMiddleware, service)
    if origins := service.options.origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["*"], allow_headers=["*"])
    return app


async def _handle_error(_: Request, error: Exception) -> Response:
    return build_error_response(
        HTTPException(499, "the client disconnected") if isinstance(error, ClientDisconnect) else error
    )


@_router.get("/", include_in_schema=False)
async def page() -> Response:
    return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _PAGE_POLICY})


@_router.get("/health")
async def health() -> dict[str, str]:
    """Answers as long as the process lives."""
    return {"status": "ok"}


@_router.get("/ready")
async def ready(request: Request) -> dict[str, str]:
    """503 while the queue is full or the server is stopping."""
    request.app.state.service.check_capacity("request")
    return {"status": "ready"}


@_router.get("/metrics")
async def metrics(request: Request) -> Response:
    """Prometheus metrics."""
    return Response(generate_latest(request.app.state.service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
