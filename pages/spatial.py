"""Whether the model holds up away from its samples."""

import streamlit as st

from zayan_core.experiments.spatial import NO_COORDINATES
from zayan_core.ui import experiments, shell, spatial

dataset = experiments.begin("Spatial check")
if not (dataset.schema().x and dataset.schema().y):
    shell.empty(NO_COORDINATES, "data", "Set the roles under Columns")

if done := experiments.of_table("spatial", dataset):
    with st.expander("New spatial check", key=f"new-spatial-{len(done)}"):
        spatial.set_up(dataset)
    experiments.follow(done, spatial.results)
else:
    st.markdown(
        "Neighbouring samples resemble each other, so a random split can flatter a model. This holds out "
        "whole squares of the map instead, and shows how much accuracy is lost, and where."
    )
    spatial.set_up(dataset)
