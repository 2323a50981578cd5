import pytest
from sheets import read_table


def test_the_published_masks_give_the_papers_table_4(data, tmp_path, command):
    masks = ["--masks", data / "HRF" / "published_masks", "--out", tmp_path / "scores.csv"]
    command("evaluate", data / "index.csv", "--set", "HRF", *masks)
    mean = read_table(tmp_path / "scores.csv", "image")[-1]
    published = {
        "se": 0.7669,
        "sp": 0.9725,
        "pr": 0.7407,
        "f1": 0.7503,
        "g_mean": 0.8636,
        "mcc": 0.7267,
    }
    assert {name: round(float(mean[name]), 4) for name in published} == published
    assert float(mean["reflex_miss"]) == pytest.approx(0.069, abs=5e-4)


@pytest.mark.parametrize(("model", "least"), [("network", 0.8), ("paper", 0.72)])
def test_shipped_models_hold_their_accuracy_on_drive(data, command, model, least):
    output = command("evaluate", data / "index.csv", "--set", "DRIVE", "--model", model).stdout
    assert float(output.splitlines()[-1].split()[5]) > least
