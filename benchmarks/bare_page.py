"""The yardstick of `benchmarks.pages`: a Streamlit page with one slider and one Plotly chart."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st


def bare() -> None:
    waves, x = st.slider("Waves", 1, 20), np.linspace(0, 2 * np.pi, 100)
    st.plotly_chart(go.Figure(go.Scatter(x=x, y=np.sin(waves * x))))


def away() -> None:
    st.title("Away")


st.set_page_config(page_icon="🛰️", layout="wide")
st.navigation([st.Page(bare, title="Bare"), st.Page(away, title="Predict")]).run()
