from zayan_core import load_model
from zayan_core.maps.legend import Legend
from zayan_core.workspace.partition import partition
from zayan_core.workspace.versions import corrected


def test_a_corrected_label_does_not_change_the_maps_codes(dataset_of, survey, train_run):
    codes = {"crop": 20, "forêt": 10, "water": 30}
    dataset = dataset_of(survey.assign(code=survey["cover"].map(codes)))
    version = corrected(dataset, dict.fromkeys(partition(dataset).train.positions[:3], "crop"))
    legend = Legend.of(load_model(train_run(version, steps=5).model_path))
    assert dict(zip(legend.names, legend.codes, strict=True)) == codes
