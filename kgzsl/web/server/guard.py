"""Check who sends each request, before anything else sees it."""

import re
from base64 import b64decode
from contextlib import ExitStack, suppress
from hashlib import sha256
from ipaddress import ip_address
from secrets import compare_digest

from fastapi import HTTPException, Request, Response
from fastapi.responses import JSONResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgzsl.web.server.intake import Intake
from kgzsl.web.server.limits import Limits
from kgzsl.web.server.messages import NOTICES_HEADER, Messages

_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_DOCS_POLICY = _POLICY.replace("'self'", "'self' 'unsafe-inline'", 1)  # which Swagger UI needs
_HEADERS = {
    "Cache-Control": "no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_PAGES = ("/", "/docs")  # to which another site may link


def is_loopback(host: str) -> bool:
    """By its text alone, since another site's name can resolve to this machine too.

    >>> is_loopback("localhost"), is_loopback("[::1]"), is_loopback("127.0.0.1.example.org")
    (True, True, False)
    """
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """With no `token`, only requests to a loopback name get through."""

    def __init__(self, app: ASGIApp, token: str | None, limits: Limits, messages: Messages) -> None:
        self._app = app
        self._token = token
        self._intake = Intake(limits)
        self._messages = messages

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _DOCS_POLICY if scope["path"] == "/docs" else _POLICY
                own = {NOTICES_HEADER: self._messages.header(notices)} if notices else {}
                added = _HEADERS | own | {"Content-Security-Policy": policy}
                MutableHeaders(scope=message).update(added)
            await send(message)

        with self._messages.collecting() as notices, ExitStack() as stack:
            try:
                self._check_sender(request)
                answer: ASGIApp = self._signing_in(request) or self._app
                receive = stack.enter_context(self._intake.admit(request.headers, receive))
            except HTTPException as error:
                answer = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            return await answer(scope, receive, send_with_headers)

    def _check_sender(self, request: Request) -> None:
        headers = request.headers
        host = headers.get("host", "")
        if not self._token and not is_loopback(re.sub(r":\d+$", "", host)):
            raise HTTPException(403, "This server answers only at localhost. Use that address.")
        # A browser sends no Origin for a picture or a script, but says whose page wants it.
        is_own = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        is_link = request.scope["path"] in _PAGES and headers.get("sec-fetch-dest") == "document"
        origins = (None, f"http://{host}", f"https://{host}")
        if headers.get("origin") not in origins or not (is_own or is_link):
            raise HTTPException(403, "Another site's page cannot use this server. Open its own.")

    def _signing_in(self, request: Request) -> Response | None:
        """The answer to the printed address, which moves its token into a cookie."""
        if not self._token:
            return None
        cookie = f"kgzsl-{sha256(self._token.encode()).hexdigest()[:8]}"  # ports share cookies
        if request.scope["path"] == "/" and self._is_token(request.query_params.get("token")):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self._token, httponly=True, samesite="lax")
            return response
        if self._is_token(request.cookies.get(cookie)) or self._is_token(_credential(request)):
            return None
        raise HTTPException(
            401,
            "This server needs its token. Open the address that it printed, or send the header "
            "Authorization: Bearer TOKEN.",
            {"WWW-Authenticate": "Bearer"},
        )

    def _is_token(self, given: str | None) -> bool:
        return bool(given and self._token and compare_digest(given.encode(), self._token.encode()))


def _credential(request: Request) -> str:
    """A bearer token, or the password that SPARQL clients send in its place."""
    scheme, _, credential = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credential).decode().partition(":")[2]
    return credential
