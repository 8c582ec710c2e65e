from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage

import zayan_core.ui.show  # noqa: F401


def test_large_downloads_that_differ_in_one_cell_are_told_apart():
    storage = MemoryMediaFileStorage("/media")
    for label in (b"1", b"2"):
        data = b"0" * 500_000 + label + b"0" * 1_500_000
        key = storage.load_and_get_id(data, "text/csv", MediaFileKind.DOWNLOADABLE, "samples.csv")
        assert storage.get_file(key).content[500_000:500_001] == label
