"""The query operation of the SPARQL 1.1 protocol, and the saved queries."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams

from kgzsl.web.server.parameters import Served, current
from kgzsl.web.server.query_process import Job

router = APIRouter(tags=["queries"])

_DIRECT, _FORM = "application/sparql-query", "application/x-www-form-urlencoded"
_NO_GRAPH = ("", "urn:x-rdflib:default")  # as forms and rdflib ask for the default graph
_NO_UPDATES = "This endpoint only answers queries. It takes no update."
_BODY = {"requestBody": {"content": {_DIRECT: {"schema": {"type": "string"}}, _FORM: {}}}}


@router.get("/api/queries")
def saved_queries(workspace: Served) -> list[dict[str, str]]:
    """The saved queries, to start from."""
    queries = workspace.store.queries
    return [
        {"name": name, "summary": summary, "sparql": queries.text(name)}
        for name, summary in queries.saved().items()
    ]


@router.get("/sparql", dependencies=[Depends(current)])
def query_by_get(
    request: Request, query: Annotated[str, Query(examples=["ASK {}"])] = ""
) -> Response:
    """Answer a query, in the format that `Accept` asks for. `SERVICE` is refused."""
    return _answer(request, request.query_params)


@router.post("/sparql", dependencies=[Depends(current)], openapi_extra=_BODY)
async def query_by_post(request: Request) -> Response:
    """The same for a query in the body: as it is, or as a form."""
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type not in (_DIRECT, _FORM):
        cause = _NO_UPDATES if "update" in media_type else "The body's Content-Type is unknown."
        raise HTTPException(415, f"{cause} Send a query as {_DIRECT} or {_FORM}.")
    try:
        body = (await request.body()).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise HTTPException(400, "The query is not in UTF-8. Send it so.") from None
    posted = [("query", body)] if media_type == _DIRECT else QueryParams(body).multi_items()
    given = QueryParams([*request.query_params.multi_items(), *posted])
    return await run_in_threadpool(_answer, request, given)


def _answer(request: Request, given: QueryParams) -> Response:
    if "update" in given:
        raise HTTPException(400, _NO_UPDATES)
    if len(given.getlist("query")) != 1:
        raise HTTPException(400, "Give exactly one query, as in ?query=ASK{}.")
    default, named = (
        [iri for iri in given.getlist(f"{kind}-graph-uri") if iri not in _NO_GRAPH]
        for kind in ("default", "named")
    )
    job = Job(given["query"], request.headers.get("accept") or "*/*", default, named)
    outcome = request.app.state.queries.run(job)
    if outcome.status != 200:
        raise HTTPException(outcome.status, request.app.state.messages(outcome.content.decode()))
    return Response(outcome.content, headers={"Vary": "Accept"}, media_type=outcome.media_type)
