"""The Tuning page."""

import streamlit as st

st.title("Tuning")
