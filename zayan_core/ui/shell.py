"""The frame around every page: navigation, and errors as one sentence."""

from pathlib import Path
from typing import NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from zayan_core.errors import ZayanError
from zayan_core.files import APP_FOLDER
from zayan_core.ui import show
from zayan_core.ui.address import ANNOTATOR

PAGES = {
    "Model": {"data": "table_chart", "train": "model_training", "results": "fact_check", "predict": "map"},
    "Understand": {
        "embeddings": "scatter_plot",
        "redundancy": "grid_on",
        "robustness": "shield",
        "doubts": "rule",
    },
    "Human vs model": {"labelling": "how_to_vote"},
    "Experiment": {
        "spatial": "grid_view",
        "ablations": "science",
        "tuning": "tune",
        "compare": "leaderboard",
        "runs": "history",
    },
}


_QUESTIONS = {
    "Data": "Was the table read as you meant it?",
    "Train": "Teach a model the classes of your table.",
    "Results": "How good is the model on rows that it never saw?",
    "Predict": "Classify new rows, or make a map.",
    "Embeddings": "Which rows and features does the model take to be alike?",
    "Redundancy": "Which features repeat each other, and would fewer do?",
    "Robustness": "What if bands are lost, noisy or unfamiliar?",
    "Doubts": "Which labels may be wrong, and what should you label next?",
    "Labelling": "Do people label rows as well as the model does?",
    "Spatial": "Does the model hold up away from your samples?",
    "Ablations": "What is each part of the model, each setting and each label worth?",
    "Tuning": "Would other settings do better?",
    "Compare": "Would another kind of model do better?",
    "Runs": "Every model that was trained or uploaded here.",
}


def main(owner: bool = True) -> None:
    # Without an icon of its own, the browser would fetch each page's from Google.
    st.set_page_config("ZAYAN Lab", "🛰️", layout="wide", initial_sidebar_state=200)
    with show.errors_here():
        (_owner_page() if owner and ANNOTATOR not in st.query_params else _annotator_page()).run()


def explain(error: Exception) -> bool:
    """One sentence for errors that `main` cannot catch: those of callbacks and fragments, and of the disk."""
    if isinstance(error, ZayanError):
        show.error(error)
    elif isinstance(error, FileNotFoundError):
        show.error("A file of this page is gone, perhaps deleted in another tab; refresh the page.")
    elif isinstance(error, MemoryError):
        show.error("The computer ran out of memory; use fewer rows or features.")
    elif isinstance(error, OSError) and error.strerror:
        show.error(f"Could not use a file: {error.strerror}.")
    else:
        return False
    return True


def _annotator_page() -> StreamlitPage:
    """For an annotator no other page exists, so none can be linked to or opened."""
    return st.navigation([st.Page(page("annotate"), title="Labelling")], position="hidden")


def _owner_page() -> StreamlitPage:
    sections = {
        section: [
            st.Page(page(name), title=name.capitalize(), icon=f":material/{icon}:", url_path=name)
            for name, icon in icons.items()
        ]
        for section, icons in PAGES.items()
    }
    # A default page has no path of its own, and /data must work too.
    sections["Model"].insert(0, st.Page(_home, title="ZAYAN Lab", default=True, visibility="hidden"))
    return st.navigation(sections)


def _home() -> None:
    st.switch_page(page("data"), query_params=st.query_params.to_dict())


def page(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def header(title: str) -> DeltaGenerator:
    """A page's title and the question that it answers, in a row that has room for its picker."""
    row = st.container(horizontal=True, vertical_alignment="center")
    row.title(title, anchor=False, width="content")
    row.container().caption(_QUESTIONS[title])
    return row


def link(name: str, label: str, **ids: int) -> None:
    parameters = {key: str(value) for key, value in ids.items()}
    st.page_link(page(name), label=label, icon=":material/arrow_forward:", query_params=parameters)


def empty(sentence: str, name: str, label: str) -> NoReturn:
    """End a page that has nothing to show yet by saying what to do next."""
    st.info(sentence)
    link(name, label)
    st.stop()
