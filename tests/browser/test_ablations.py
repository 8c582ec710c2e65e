"""An ablation from its form to one variant's detail."""

from playwright.sync_api import expect

from zayan_core.workspace.datasets import add_dataset


def test_an_ablation_fills_in_and_a_click_chooses_a_variant(serve, tab, survey, dataset_of):
    add_dataset(dataset_of(survey))
    tab.goto(f"{serve().url}/ablations")
    tab.get_by_role("radio", name="Sweep a setting").click()
    tab.get_by_role("textbox", name="Values").fill("0.05, 0.5")
    tab.get_by_role("radio", name="Quick").click()
    tab.get_by_role("button", name="Folds and cluster").click()
    tab.get_by_role("spinbutton", name="Folds").fill("2")
    tab.keyboard.press("Enter")
    tab.keyboard.press("Escape")
    expect(tab.get_by_text("Up to 6 fits")).to_be_visible()
    tab.get_by_role("button", name="Start the ablation").click()

    expect(tab.get_by_role("button", name="Stop")).to_be_visible()
    expect(tab.get_by_role("button", name="Delete")).to_be_visible()
    points = tab.locator(".js-plotly-plot").first.locator(".scatterlayer .point")
    expect(points).to_have_count(2)
    chosen, names = tab.get_by_role("combobox", name="Variant"), ["Temperature τ 0.05", "Temperature τ 0.5"]
    tab.wait_for_selector("[data-test-script-state=notRunning]")
    other = 1 - names.index(chosen.input_value())
    points.nth(other).click(force=True)  # the chart's own drag layer lies over its points
    expect(chosen).to_have_value(names[other])
