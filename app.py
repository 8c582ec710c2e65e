"""ZAYAN Lab: `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from zayan_core.ui import address, gate, shell


def main() -> None:
    """Defined here, since other ASGI servers look for .streamlit/config.toml beside this function."""
    shell.main(owner=gate.is_owner())


app = st.App(
    main, middleware=[Middleware(gate.Gate)], lifespan=address.announce, on_script_error=shell.explain
)
