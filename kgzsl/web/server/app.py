"""Put the page, the API and their guard together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from kgzsl._util.paths import TEMPLATES
from kgzsl.store import KnowledgeStore
from kgzsl.web.server.album import Album
from kgzsl.web.server.guard import Guard
from kgzsl.web.server.limits import Limits
from kgzsl.web.server.messages import NOTICES_HEADER, Messages
from kgzsl.web.server.parameters import refuse_unknown
from kgzsl.web.server.query_pool import QueryPool
from kgzsl.web.server.routes import classes, examples, photos, queries, views
from kgzsl.web.server.routes import store as store_routes
from kgzsl.web.server.workspace import Workspace

_API = [store_routes.router, photos.router, examples.router, classes.router]
_ROUTERS = [queries.router, views.router]  # these take any parameter, as SPARQL clients add some
_DESCRIPTION = (
    "Classify photos, see why, and correct it. A class is given by its name, WordNet id or IRI. "
    f"A refusal has its cause in `detail`, and notices come in the header `{NOTICES_HEADER}`."
)


def create_app(
    store: KnowledgeStore,
    *,
    run: str | None = None,
    device: str = "auto",
    read_only: bool = False,
    token: str | None = None,
    limits: Limits | None = None,
) -> FastAPI:
    """The server as an ASGI application. With no `token`, it answers only at loopback names."""
    limits, messages = limits or Limits(), Messages(store.path)
    app = FastAPIOffline(
        title="kgzsl",
        version=version("kgzsl"),
        description=_DESCRIPTION,
        redoc_url=None,
        static_url="/static/docs",
        swagger_ui_parameters={"validatorUrl": None},
        lifespan=_lifespan,
    )
    app.state.limits, app.state.messages = limits, messages
    app.state.workspace = Workspace(store, run, device, read_only)
    app.state.album = Album(limits, device)
    app.state.queries = QueryPool(store.path, limits)
    app.add_middleware(Guard, token=token, limits=limits, messages=messages)
    messages.answer_errors(app)
    for router in _API:
        app.include_router(router, dependencies=[Depends(refuse_unknown)])
    for router in _ROUTERS:
        app.include_router(router)
    for folder in ["serve", "components"]:
        app.mount(f"/static/{folder}", StaticFiles(directory=TEMPLATES / folder, check_dir=False))

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(TEMPLATES / "serve/index.html")

    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.queries.close()
