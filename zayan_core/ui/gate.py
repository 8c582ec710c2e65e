"""Who may reach what. Every request and websocket passes here before Streamlit sees it.

A private app answers only a browser on this computer that asks for it directly. A shared app answers only
those with a secret link, which the gate trades for a cookie, since websockets and downloads have no link.
"""

import hashlib
import html
import re
import secrets
from dataclasses import dataclass
from urllib.parse import quote, urlencode

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from zayan_core.errors import ZayanError
from zayan_core.ui import address
from zayan_core.ui.address import ANNOTATOR, OWNER
from zayan_core.workspace.answers import STALE_LINK, link_works
from zayan_core.workspace.owner import owner_secret

_ROLE = "x-zayan-role"  # how the gate tells the pages who is there; never taken from the visitor
_PROXY_HEADER = re.compile(r"forwarded|via|x-forwarded-.+|x-real-ip")
_FOR_ANNOTATORS = re.compile(r"static/.+|favicon\.png|_stcore/(stream|host-config)")
_OWNER_SECONDS = 30 * 24 * 3600
_HEADERS = {
    "cache-control": "no-store",  # keeps downloads out of shared caches; Streamlit's code sets its own
    "content-security-policy": "frame-ancestors 'self'",
    "referrer-policy": "same-origin",
}
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>ZAYAN Lab</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 1.1rem/1.5 sans-serif; max-width: 36rem; margin: 15vh auto; padding: 0 1rem">
<h1>ZAYAN Lab</h1><p>{}</p></body></html>"""
_NOT_SHARED = (
    "This app is not shared, so it opens only as localhost on its own computer. To reach it through a proxy "
    "or under another name, start it with “zayan app --url” and that address."
)
_NEEDS_LINK = (
    "This page needs a secret link. If you are labelling, open the whole link that you were sent. If you run "
    "the app, open the link that it printed when it started."
)


def is_owner() -> bool:
    """For the pages. A session whose browser has gone has no headers, and is nobody's."""
    if not (role := st.context.headers.get(_ROLE)):
        st.stop()
    return role == OWNER


@dataclass
class _Refusal(Exception):
    sentence: str
    status: int = 403


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self.url, self.base = app, address.public_url() or "", address.base_path()
        self.secret = owner_secret() if address.is_shared() else ""
        # Cookies know nothing of ports, so two apps on one computer need different names for theirs.
        self.suffix = hashlib.sha256(self.secret.encode()).hexdigest()[:8]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request, extra = HTTPConnection(scope), Response()
        try:
            answer = await run_in_threadpool(self._admit, request, extra)
        except _Refusal as refusal:
            page = HTMLResponse(_PAGE.format(html.escape(refusal.sentence)), refusal.status)
            answer = page if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, _adding(extra, send))

    def _admit(self, request: HTTPConnection, extra: Response) -> ASGIApp:
        """What is to answer this request. `extra` gathers the cookies for the response."""
        if self._route(request) == "_stcore/health":
            return self.app  # it says "ok" and no more, to monitors and to tabs that lost the connection
        if not self.secret and not _is_direct(request):
            raise _Refusal(_NOT_SHARED)
        if not self._is_from_our_page(request):
            raise _Refusal("Another site's page cannot use this app.")
        if self.secret and request.scope["type"] == "http" and OWNER in request.query_params:
            return self._sign_in(request, extra)
        headers = MutableHeaders(scope=request.scope)
        headers[_ROLE] = self._role(request, extra)
        del headers["origin"]  # checked above; Streamlit would check it again, by asking the internet
        return self.app

    def _route(self, request: HTTPConnection) -> str:
        path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
        return "" if f"{path}/" == self.base else path.removeprefix(self.base)

    def _is_from_our_page(self, request: HTTPConnection) -> bool:
        """Any site may open a websocket to us, and one on another port is even sent our cookies."""
        origin, host = request.headers.get("origin"), request.headers.get("host")
        return origin in (
            None,
            f"http://{host}",
            f"https://{host}",
            "/".join(self.url.split("/")[:3]) or None,
        )

    def _sign_in(self, request: HTTPConnection, extra: Response) -> Response:
        """Come back without the secret, so that it is not in the address bar or in a copied link."""
        if not self._is_secret(request.query_params[OWNER]):
            raise _Refusal("This link is incomplete or no longer in use; the app prints its own at start.")
        self._remember(request, extra, OWNER, self.secret, _OWNER_SECONDS)
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != OWNER])
        page = quote(request.scope["path"].rpartition("/")[2])  # relative, so that it holds behind a proxy
        return RedirectResponse(f"./{page}?{rest}".removesuffix("?"), 303)

    def _role(self, request: HTTPConnection, extra: Response) -> str:
        if not self.secret or self._is_secret(request.cookies.get(self._cookie(OWNER), "")):
            return OWNER
        route = self._route(request)
        if not route and ANNOTATOR in request.query_params:
            _check_link(token := request.query_params[ANNOTATOR])
            self._remember(request, extra, ANNOTATOR, token)
        elif _FOR_ANNOTATORS.fullmatch(route) and (token := request.cookies.get(self._cookie(ANNOTATOR), "")):
            _check_link(token)
        else:
            raise _Refusal(_NEEDS_LINK)
        return ANNOTATOR

    def _is_secret(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self.secret.encode())

    def _cookie(self, role: str) -> str:
        return f"zayan-{role}-{self.suffix}"

    def _remember(
        self, request: HTTPConnection, extra: Response, role: str, secret: str, seconds: int | None = None
    ) -> None:
        secure = self.url.startswith("https:") or request.scope["scheme"] == "https"
        extra.set_cookie(self._cookie(role), secret, seconds, secure=secure, httponly=True)


def _is_direct(request: HTTPConnection) -> bool:
    """A proxy on this computer also connects from loopback, and so does a site that points its name here."""
    name = re.sub(r":[0-9]+$", "", request.headers.get("host", "")).strip("[]").lower()
    return address.is_loopback(name) and not any(map(_PROXY_HEADER.fullmatch, request.headers))


def _check_link(token: str) -> None:
    try:
        works = link_works(token)
    except ZayanError as problem:  # its text names folders, and we do not know yet who is asking
        raise _Refusal("The app cannot read its workspace just now; tell whoever runs it.", 503) from problem
    if not works:
        raise _Refusal(STALE_LINK)


def _adding(extra: Response, send: Send) -> Send:
    async def add_and_send(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in _HEADERS.items():
                headers.setdefault(name, value)
            for cookie in extra.headers.getlist("set-cookie"):
                headers.append("set-cookie", cookie)
        await send(message)

    return add_and_send
