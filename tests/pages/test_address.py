"""Which links annotators are given, for each way of starting the app."""

from types import SimpleNamespace

import pytest

from zayan_core.ui import address

HERE = "http://localhost:8501/labelling"


@pytest.mark.parametrize(
    ("listening", "public", "browser", "shared", "home"),
    [
        ("127.0.0.1", "", HERE, False, "http://localhost:8501/"),
        ("::1", "", "http://[::1]:8501/labelling", False, "http://[::1]:8501/"),
        ("0.0.0.0", "", HERE, True, "http://192.0.2.7:8501/"),
        ("0.0.0.0", "", "http://lab.example:80/labelling", True, "http://lab.example:80/"),
        ("2001:db8::7", "", HERE, True, "http://[2001:db8::7]:8501/"),
        ("127.0.0.1", "HTTPS://Lab.example:443/z?token=x", HERE, True, "https://lab.example/z/"),
        (None, "", HERE, True, "http://localhost:8501/"),
    ],
)
def test_a_link_starts_with_an_address_that_others_can_use(
    monkeypatch, listening, public, browser, shared, home
):
    monkeypatch.setenv("ZAYAN_URL", public)
    monkeypatch.setattr(address, "_listening", lambda: listening)
    monkeypatch.setattr(address.net_util, "get_internal_ip", lambda: "192.0.2.7")
    monkeypatch.setattr(address.st, "context", SimpleNamespace(url=browser))
    assert (address.is_shared(), address.annotator_link("abc")) == (shared, f"{home}?annotator=abc")
