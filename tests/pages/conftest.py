import pytest
from streamlit.testing.v1 import AppTest

from zayan_core.ui.shell import page


@pytest.fixture
def open_page():
    """`AppTest.from_file("app.py")` would render nothing, since that file only builds the server."""

    def visit(name, **parameters):
        app = AppTest.from_string("from zayan_core.ui.shell import main; main()", default_timeout=60).run()
        app.switch_page(str(page(name)))
        app.query_params.clear()
        app.query_params.update(parameters)
        assert not app.run().exception
        return app

    return visit
