"""Asking for the rows or the scene to classify."""

from collections.abc import Callable
from importlib.util import find_spec

import streamlit as st

from zayan_core.files import install_line
from zayan_core.ui import uploads


def upload_form(take: Callable[[bytes, str], object]) -> None:
    uploads.on_upload("Upload rows to classify, or a GeoTIFF scene", "rows", take)
    st.markdown(
        "- **A table** needs the model's feature columns, in any order. You get it back with a class for "
        "each row.\n"
        "- **A GeoTIFF** needs a band for each feature. You get a map of classes for your GIS."
    )
    can_map()


def can_map() -> bool:
    """Says how to add the package that reads scenes, if it is missing."""
    if not (found := bool(find_spec("rasterio"))):
        st.info("Maps need one more package, rasterio. Run this in a terminal, and then refresh this page:")
        st.code(install_line("raster"), None, wrap_lines=True)
    return found
