"""Fetching and converting the base model."""

import os
import shutil
import subprocess
import sys

import pytest
from tiny_model import write_tiny_model

from implicata import ImplicataError, InputError
from implicata.inference.encoder import Encoder
from implicata.inference.model import SHIPPED_WEIGHTS

PAIR = [("It rained.", "We left.")]
READ = "import sys; from implicata.inference.encoder import Encoder; print(Encoder(*sys.argv[1:], show_progress=True)"
READ += f".read({PAIR}).vectors.tolist())"


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("IMPLICATA_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "models"


def start(tiny, before=""):
    line = [sys.executable, "-c", before + READ, tiny["model"], tiny["weights"]]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_processes_that_start_together_convert_once(tiny):
    outputs = [process.communicate() for process in [start(tiny) for _ in range(3)]]
    assert {out for out, _ in outputs} == {f"{Encoder(**tiny).read(PAIR).vectors.tolist()}\n"}
    assert sum("Converting" in err for _, err in outputs) == 1


def test_a_killed_conversion_is_done_again_and_cleared_away(tiny, models):
    killed = start(tiny, "import os, onnx; onnx.save_model = lambda *_, **__: os.kill(os.getpid(), 9); ")
    killed.communicate()
    assert killed.returncode != 0
    assert list(models.glob(".*.partial"))
    assert Encoder(**tiny).read(PAIR).vectors.any()
    assert not list(models.glob(".*.partial"))


def test_once_converted_the_base_model_is_not_needed(tmp_path):
    weights = shutil.copy(write_tiny_model(tmp_path / "base"), tmp_path)
    first = Encoder(tmp_path / "base", weights).read(PAIR).vectors
    shutil.rmtree(tmp_path / "base")
    assert (Encoder(None, weights, offline=True).read(PAIR).vectors == first).all()


def test_without_a_network_the_error_says_what_to_do(command, tmp_path):
    cut_off = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    result = command("classify", "-1", "It rained.", "-2", "We left.", env=cut_off)
    assert result.returncode == 1
    assert "--model FOLDER" in result.stderr
    assert "--method lexical" in result.stderr
    assert "Traceback" not in result.stderr


def test_another_base_model_is_refused(tiny, tmp_path):
    write_tiny_model(tmp_path / "other", seed=1)
    with pytest.raises(InputError, match="not the model that the weights were trained on"):
        Encoder(tmp_path / "other", tiny["weights"])
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        Encoder(tmp_path, tiny["weights"])


def test_a_damaged_conversion_names_the_folder_to_delete(tiny, models):
    folder = models / Encoder(**tiny).fingerprint
    os.truncate(folder / "encoder.data", 100)
    with pytest.raises(ImplicataError, match=f"Delete {folder}"):
        Encoder(**tiny)


def test_special_tokens_in_the_text_are_plain_text(tiny):
    prompt = Encoder(**tiny).prompter.prompt("a <mask> b </s> c", "d <s> e <mask> f")
    assert [at for at, token in enumerate(prompt.tokens) if token <= 3] == [0, prompt.mask, len(prompt.tokens) - 1]


def test_the_shipped_weights_stay_small():
    assert SHIPPED_WEIGHTS.stat().st_size < 10_000_000
