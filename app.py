"""ZAYAN Lab: `streamlit run app.py`."""

import streamlit as st

from zayan_core.ui.shell import main

app = st.App(main)
