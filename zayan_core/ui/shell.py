"""The frame around every page: navigation, and errors as one sentence."""

from pathlib import Path
from typing import NoReturn

import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.files import APP_FOLDER
from zayan_core.ui import show

PAGES = {
    "Model": {"data": "table_chart", "train": "model_training", "results": "fact_check", "predict": "map"},
    "Experiment": {"runs": "history"},
}


def main() -> None:
    # Without an icon of its own, the browser would fetch each page's from Google.
    st.set_page_config("ZAYAN Lab", "🛰️", layout="wide", initial_sidebar_state=200)
    sections = {
        section: [
            st.Page(page(name), title=name.capitalize(), icon=f":material/{icon}:", url_path=name)
            for name, icon in icons.items()
        ]
        for section, icons in PAGES.items()
    }
    # A default page has no path of its own, and /data must work too.
    sections["Model"].insert(0, st.Page(_home, title="ZAYAN Lab", default=True, visibility="hidden"))
    try:
        st.navigation(sections).run()
    except ZayanError as problem:
        show.error(problem)


def _home() -> None:
    st.switch_page(page("data"), query_params=st.query_params.to_dict())


def page(name: str) -> Path:
    return APP_FOLDER / "pages" / f"{name}.py"


def link(name: str, label: str, **ids: int) -> None:
    parameters = {key: str(value) for key, value in ids.items()}
    st.page_link(page(name), label=label, icon=":material/arrow_forward:", query_params=parameters)


def empty(sentence: str, name: str, label: str) -> NoReturn:
    """End a page that has nothing to show yet by saying what to do next."""
    st.info(sentence)
    link(name, label)
    st.stop()
