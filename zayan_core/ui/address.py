"""Where the app listens, whether that makes it shared, and the links that lead to it."""

import ipaddress
import os
import socket
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urljoin, urlsplit

import streamlit as st
from streamlit import config, net_util

from zayan_core.errors import ZayanError
from zayan_core.workspace.owner import owner_secret

OWNER = "token"  # the URL parameters that hold the two kinds of secret
ANNOTATOR = "annotator"


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def public_url() -> str | None:
    """`$ZAYAN_URL`: the address that people type, where a proxy or a container stands in between."""
    if not (url := os.environ.get("ZAYAN_URL")):
        return None
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            netloc = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
            return f"{parts.scheme}://{netloc}{parts.path.rstrip('/')}/"  # as a browser would spell it
    except ValueError:
        pass
    raise ZayanError(f"The app's public address must look like https://lab.example.org, not {url!r}.")


def is_shared() -> bool:
    """Whether every visitor needs a secret link. They do unless the app is known to be on loopback alone."""
    return bool(public_url()) or not is_loopback(_listening())


def _listening() -> str | None:
    """None under another ASGI server, which neither follows Streamlit's settings nor tells us its own."""
    if getattr(config, "_server_mode", None) != "starlette-app":
        return None
    return st.get_option("server.address") or "0.0.0.0"


def base_path() -> str:
    """What every route starts with: one slash, unless Streamlit was given a base path."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}/".replace("//", "/")


def home_url() -> str | None:
    """The app's first page, by an address that works from as far away as the app can be reached."""
    if public_url() or not (host := _listening()):
        return public_url()
    if host in ("0.0.0.0", "::"):
        host = net_util.get_internal_ip() or "localhost"
        host = socket.gethostname() if is_loopback(host) else host  # a network without a gateway
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}{base_path()}"


def annotator_link(token: str) -> str:
    """The address in the owner's browser is known to work, so it is used unless it is of no use to others."""
    here = urljoin(st.context.url or "/", "./")
    if public_url() or (is_local(here) and is_shared()):
        here = home_url() or here
    return f"{here}?{ANNOTATOR}={token}"


def is_local(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname)


@asynccontextmanager
async def announce(_: st.App) -> AsyncIterator[None]:
    """Print the link at start. Streamlit's message has no secret, and asks the internet for our address."""
    url = home_url()
    if is_shared():
        print(_shared_message(url), flush=True)
    elif url:
        print(f"\n  ZAYAN Lab is running. Only this computer can reach it.\n\n  URL: {url}\n", flush=True)
        if not st.get_option("server.headless"):
            webbrowser.open(url)
    yield


def _shared_message(url: str | None) -> str:
    lead = "This link opens everything" if url else "Add this to the server's address to open everything"
    lines = [
        f"ZAYAN Lab is shared. {lead}, so keep it to yourself:",
        f"{url or base_path()}?{OWNER}={owner_secret()}",
        "Annotators get their own links on the Labelling page.",
    ]
    if url and url.startswith("http:"):
        lines.append("The connection is not encrypted. Outside a network that you trust, use an HTTPS proxy.")
    return "".join(f"\n  {line}\n" for line in lines)
