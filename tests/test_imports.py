"""What each entry point may import. The order of the layers is checked by `lint-imports`."""

import subprocess
import sys

import pytest


def imported_by(code):
    report = "import sys; print('\\n', *sys.modules)"
    return set(
        subprocess.check_output([sys.executable, "-c", f"{code}\n{report}"], text=True)
        .splitlines()[-1]
        .split()
    )


def test_help_imports_no_heavy_library():
    assert not imported_by("from zayan_core.cli import main; main(['train', '--help'])") & {
        "torch",
        "pandas",
        "streamlit",
    }


@pytest.mark.parametrize("page", ["data", "train", "results"])
def test_pages_do_not_import_torch(page, dataset_of, survey, train_run):
    train_run(dataset_of(survey))
    modules = imported_by(f"""
from streamlit.testing.v1 import AppTest
from zayan_core.ui.shell import page
app = AppTest.from_string("from zayan_core.ui.shell import main; main()", default_timeout=60).run()
assert not app.switch_page(str(page({page!r}))).run().exception and app.get("plotly_chart")""")
    assert not modules & {"torch", "sklearn", "umap"}


def test_the_engine_needs_none_of_the_apps_libraries(tmp_path):
    others = (
        "streamlit plotly pyarrow click rich pooch platformdirs charset_normalizer python_calamine xlsxwriter"
    )
    modules = imported_by(f"""
import sys
sys.modules.update(dict.fromkeys({others!r}.split()))
import benchmarks.run, benchmarks.speed, pandas as pd
from zayan_core import ZayanClassifier, load_model
X = pd.DataFrame({{"a": range(20), "b": list("wxyz") * 5}})
ZayanClassifier(steps=2).fit(X, X["a"] > 9).save({str(tmp_path / "model")!r})
load_model({str(tmp_path / "model")!r}).predict(X)""")
    assert "torch._dynamo" not in modules  # it takes longer to import than a small table takes to fit
