"""The Ablations page."""

import streamlit as st

st.title("Ablations")
