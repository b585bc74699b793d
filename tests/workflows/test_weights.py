import hashlib
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from safetensors.numpy import load_file, save, save_file
from scipy.special import erf, softmax
from skimage import data

from sparsegui import Cancelled, InputError
from sparsegui.descriptors import cache, pictures
from sparsegui.descriptors.pretrained.transformer import DEVIATIONS, MEANS, transformer
from sparsegui.descriptors.pretrained.weights import FILE, has_weights, own_weights
from sparsegui.descriptors.samples import Samples
from sparsegui.workflows import fetching
from sparsegui.workflows.fetching import fetch_weights


@pytest.fixture
def empty(weights, monkeypatch, tmp_path):
    """The folder of the fetched weights, on a computer that has none."""
    monkeypatch.setenv("SPARSEGUI_MODELS", str(tmp_path / "модели"))
    return weights


@pytest.fixture
def serve(monkeypatch):
    """In place of the model hub."""

    class Hub(BaseHTTPRequestHandler):
        content = None

        def do_GET(self):
            self.send_response(404 if Hub.content is None else 200)
            self.end_headers()
            self.wfile.write(Hub.content or b"")

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(fetching, "ADDRESS", f"http://127.0.0.1:{server.server_port}/m")
        yield lambda content: setattr(Hub, "content", content)
        server.shutdown()


def plain_forward_pass(tensors, levels):
    """As the paper has it, in double precision, at the size that needs no new positions."""

    def apply(name, rows):
        weight, bias = (tensors[f"{name}.{at}"].astype(float) for at in ("weight", "bias"))
        if weight.ndim > 1:
            return rows @ weight.reshape(len(weight), -1).T + bias
        centred = rows - rows.mean(axis=1, keepdims=True)
        return centred / np.sqrt(rows.var(axis=1, keepdims=True) + 1e-6) * weight + bias

    patches = ((levels - MEANS) / DEVIATIONS).reshape(37, 14, 37, 14, 3).transpose(0, 2, 4, 1, 3)
    tokens = apply("embeddings.patch_embeddings.projection", patches.reshape(37 * 37, -1))
    tokens = np.vstack([tensors["embeddings.cls_token"][0], tokens])
    tokens, layer = tokens + tensors["embeddings.position_embeddings"][0], "encoder.layer.0"
    query, key, value = (
        apply(f"{layer}.attention.attention.{name}", apply(f"{layer}.norm1", tokens))
        .reshape(-1, 6, 64)
        .swapaxes(0, 1)
        for name in ("query", "key", "value")
    )
    heads = np.hstack(softmax(query @ key.swapaxes(1, 2) / 8, axis=2) @ value)
    tokens += tensors[f"{layer}.layer_scale1.lambda1"] * apply(
        f"{layer}.attention.output.dense", heads
    )
    wide = apply(f"{layer}.mlp.fc1", apply(f"{layer}.norm2", tokens))
    wide *= (1 + erf(wide / np.sqrt(2))) / 2
    return tokens + tensors[f"{layer}.layer_scale2.lambda1"] * apply(f"{layer}.mlp.fc2", wide)


def test_a_layer_is_the_paper_s(weights):
    levels = np.pad(data.astronaut(), ((3, 3), (3, 3), (0, 0)), "edge")
    wanted = plain_forward_pass(load_file(weights / FILE), levels)
    assert np.abs(next(transformer().layers(levels)) - wanted).max() < 1e-3 * wanted.std()


def test_any_number_of_threads_gives_one_description(weights, monkeypatch):
    found = []
    for threads in "1", "3":
        monkeypatch.setenv("SPARSEGUI_THREADS", threads)
        found.append(pictures.pretrained(data.chelsea()[::4, ::4]))
    assert np.array_equal(*found)


@pytest.mark.parametrize("shape", [(1, 1), (2, 256), (256, 3, 3), (9, 9, 3)])
def test_every_description_has_its_length_at_any_size(weights, shape):
    view = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for kind, descriptor in pictures.DESCRIPTIONS.items():
        found = pictures.description_of(view, kind)
        assert found.shape == (descriptor.length,)
        assert np.isfinite(found).all()


def test_a_download_is_checked_and_can_be_cancelled(empty, serve):
    whole = (empty / FILE).read_bytes()
    for content, cause in ((None, "Not Found"), (whole[:-9], "hash"), (b"<html>Sign in", "hash")):
        serve(content)
        with pytest.raises(InputError, match=cause):
            fetch_weights()

    def cancel(share, _):
        if share > 0.1:
            raise Cancelled

    serve(whole)
    with pytest.raises(Cancelled):
        fetch_weights(None, cancel)
    assert not has_weights()
    assert not list(own_weights().parent.iterdir())
    assert fetch_weights().read_bytes() == whole
    serve(None)
    assert fetch_weights() == own_weights()


def test_the_published_file_is_found_in_a_folder_and_a_changed_one_refused(
    empty, tmp_path, monkeypatch
):
    tensors = {name: each.astype(np.float32) for name, each in load_file(empty / FILE).items()}
    stand_in = hashlib.sha256(save(tensors)).hexdigest()
    monkeypatch.setattr("sparsegui.descriptors.pretrained.tensors.PUBLISHED_SHA256", stand_in)
    (folder := tmp_path / "stick" / "dinov2-small").mkdir(parents=True)
    with pytest.raises(InputError, match=r"no model\.safetensors"):
        fetch_weights(folder)
    changed = tensors | {"layernorm.bias": tensors["layernorm.bias"] * np.float32(1.000001)}
    save_file(changed, folder / "another.safetensors")
    with pytest.raises(InputError, match="hash differs"):
        fetch_weights(folder)
    save_file(tensors, folder / "model.safetensors")
    assert fetch_weights(folder.parent).read_bytes() == (empty / FILE).read_bytes()


def test_damaged_or_missing_weights_say_how_to_get_them(monkeypatch, tmp_path):
    monkeypatch.setenv("SPARSEGUI_MODELS", str(tmp_path))
    with pytest.raises(InputError, match=r"not on this computer.*sparsegui models fetch"):
        transformer()
    (tmp_path / FILE).write_bytes(save({"a": np.zeros(3)}))
    with pytest.raises(InputError, match=r"damaged.*sparsegui models fetch"):
        transformer()


@pytest.fixture
def described(monkeypatch, tmp_path):
    """The views that had to be described."""

    def describe(view):
        views.append(view)
        return view.ravel() / 2

    monkeypatch.setattr(cache, "cache_file", lambda: tmp_path / "cache" / "kept")
    monkeypatch.setitem(pictures.DESCRIPTIONS, "local", pictures.Descriptor(describe, 64))
    return (views := [])


def test_adding_ten_pictures_costs_ten(described):
    views = list(np.random.default_rng(0).integers(0, 256, (40, 8, 8), np.uint8))
    Samples.of(views[:30]).vectors("local")
    found = Samples.of([each.copy() for each in views[::-1]]).vectors("local")
    assert len(described) == 40
    assert np.array_equal(found, np.reshape(views[::-1], (40, 64)) / 2)


def test_a_damaged_or_unwritable_cache_changes_no_description(described):
    view, path = np.arange(64, dtype=np.uint8).reshape(8, 8), cache.cache_file()

    def scramble():
        with closing(sqlite3.connect(path)) as opened, opened:
            opened.execute("UPDATE kept SET content = CAST(x'7801' || content AS BLOB)")

    def block():
        path.unlink()
        path.mkdir()

    pictures.description_of(view, "local")
    for spoil, times in ((scramble, 1), (lambda: path.write_bytes(b"junk" * 99), 1), (block, 2)):
        spoil()
        described.clear()
        for _ in range(2):
            assert np.array_equal(pictures.description_of(view, "local"), view.ravel() / 2)
        assert len(described) == times


def test_the_oldest_descriptions_go_when_the_cache_is_full(described, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 300_000)
    views = np.random.default_rng(0).integers(0, 256, (100, 64, 64), np.uint8)
    for view in [*views, views[-1], views[0]]:
        pictures.description_of(view, "local")
    assert len(described) == 101
    assert cache.cache_file().stat().st_size < 350_000
