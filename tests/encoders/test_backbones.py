"""Vision-language backbones agree with their own libraries, wherever they come from."""

import json
import shutil
import socket
import subprocess
import sys
from unittest.mock import Mock

import open_clip
import pytest
import torch
import transformers
from PIL import Image, ImageDraw
from safetensors.torch import load_file, save_file
from torch.nn.functional import cosine_similarity

import kgzsl
from kgzsl import KgzslError, defaults
from kgzsl._util import devices
from kgzsl._util.paths import PHOTOS
from kgzsl.encoders import backbones, texts
from kgzsl.encoders.backbones import full_name, load_encoder
from kgzsl.encoders.batches import embed_at_once
from kgzsl.encoders.hub import model_folder
from kgzsl.encoders.photos import HeldPhoto
from kgzsl.store.runs import unseen_meaning
from tests.conftest import SMALL, draw

CPU = torch.device("cpu")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(
    not torch.cuda.is_available(), reason="there is no GPU"
))]  # fmt: skip
PICTURES = [draw("red circle"), draw("blue square"), draw("green triangle")]
TEXTS = ["a red circle.", "a plain blue square on a pale ground, drawn with care"]


def features(encoder, pictures):
    return embed_at_once(encoder, [HeldPhoto("", picture) for picture in pictures]).features


def cells_of(encoder, picture):
    """The pass that gives them also gives the photo's features."""
    _, (whole, cells) = encoder.encode_cells([encoder.frame(p) for p in (PICTURES[1], picture)])
    assert_agree(whole[None], features(encoder, [picture]))
    return cells


def assert_agree(ours, theirs):
    assert cosine_similarity(ours, theirs).min() > 0.999


@pytest.fixture
def tiny_clip(tmp_path):
    """A folder as transformers saves it, with random weights."""
    torch.manual_seed(0)
    size = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.CLIPConfig(
        text_config=size | {"num_hidden_layers": 2},
        vision_config=size | {"num_hidden_layers": 2, "patch_size": 32},
    )
    transformers.CLIPModel(config).save_pretrained(folder := tmp_path / "my-clip")
    transformers.CLIPImageProcessor().save_pretrained(folder)
    for file in ["tokenizer.json", "tokenizer_config.json"]:
        shutil.copy(model_folder(SMALL) / file, folder)
    return folder


@pytest.fixture
def tiny_siglip(tmp_path):
    """Unlike the default backbone in each setting, with another tokenizer, and in several files."""
    torch.manual_seed(0)
    size = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    size |= {"num_hidden_layers": 2, "hidden_act": "gelu", "layer_norm_eps": 0.1}
    config = transformers.SiglipConfig(
        text_config=size | {"vocab_size": 49408},
        vision_config=size | {"patch_size": 14, "image_size": 64},
    )
    folder = tmp_path / "my-siglip"
    transformers.SiglipModel(config).save_pretrained(folder, max_shard_size="1MB")
    transformers.SiglipImageProcessor(size={"height": 64, "width": 64}).save_pretrained(folder)
    for file in ["tokenizer.json", "tokenizer_config.json"]:
        shutil.copy(model_folder(SMALL) / file, folder)
    return folder


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("kind", "grid"),
    [("default", (14, 14, 768)), ("tiny_siglip", (4, 4, 32)), ("tiny_clip", (7, 7, 512))],
)
@torch.no_grad()
def test_features_are_those_of_transformers(kind, grid, device, request):
    name = defaults.BACKBONE if kind == "default" else request.getfixturevalue(kind)
    folder = model_folder(name) if kind == "default" else name
    texts = [*TEXTS, "a crème brûlée,  😺 " * 30]  # which is cut off
    length = 77 if kind == "tiny_clip" else 64
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(
        texts, padding="max_length", truncation=True, max_length=length, return_tensors="pt"
    )
    pixels = transformers.AutoImageProcessor.from_pretrained(folder)(PICTURES, return_tensors="pt")
    theirs = transformers.AutoModel.from_pretrained(folder)(tokens["input_ids"], **pixels)
    encoder = load_encoder(str(name), torch.device(device))
    assert_agree(features(encoder, PICTURES), theirs.image_embeds)
    assert_agree(encoder.text_tower(texts), theirs.text_embeds)
    assert cells_of(encoder, PICTURES[0]).shape == grid


def test_the_default_backbone_needs_no_slow_import():
    script = f"""
import sys, torch
from kgzsl.encoders.backbones import load_encoder
encoder = load_encoder({defaults.BACKBONE!r}, torch.device("cpu")).approximate
encoder.text_tower(["a cat"])
print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"transformers", "torchvision", "torch._dynamo", "sympy"} & {*loaded}


def test_a_siglip_that_lacks_weights_is_refused(tiny_siglip):
    max(tiny_siglip.glob("*.safetensors"), key=lambda file: file.stat().st_size).unlink()
    with pytest.raises(KgzslError, match="lack text_model"):
        load_encoder(str(tiny_siglip), CPU)


@pytest.mark.parametrize("device", DEVICES)
@torch.no_grad()
def test_features_are_those_of_open_clip(device):
    name = f"local-dir:{model_folder(SMALL)}"
    model, transform = open_clip.create_model_from_pretrained(name)
    encoder = load_encoder(f"hf-hub:{SMALL}", torch.device(device))
    theirs = model.eval().encode_image(torch.stack(list(map(transform, PICTURES))))
    assert_agree(features(encoder, PICTURES), theirs)
    assert_agree(encoder.text_tower(TEXTS), model.encode_text(open_clip.get_tokenizer(name)(TEXTS)))


@torch.no_grad()
def test_an_open_clip_model_on_a_timm_network_loads_from_a_folder(tmp_path):
    config = json.loads((model_folder(SMALL) / "open_clip_config.json").read_text())
    config["model_cfg"] = {
        "embed_dim": 16,
        "custom_text": True,
        "vision_cfg": {"timm_model_name": "test_vit", "image_size": 160, "timm_pool": "avg"},
        "text_cfg": {"width": 16, "heads": 2, "layers": 1, "no_causal_mask": True},
    }
    (tmp_path / "open_clip_config.json").write_text(json.dumps(config))
    model = open_clip.create_model(f"local-dir:{tmp_path}").eval()
    save_file(model.state_dict(), tmp_path / "weights.safetensors")
    (tmp_path / "open_clip_pytorch_model.bin").write_text("a pickle, which must not be read")
    encoder = load_encoder(str(tmp_path), CPU)
    assert_agree(encoder.text_tower(TEXTS), model.encode_text(open_clip.tokenize(TEXTS)))
    assert cells_of(encoder, PICTURES[0]).shape == (10, 10, 16)


@pytest.mark.parametrize("name", [defaults.BACKBONE, SMALL])
def test_the_whole_frame_is_seen_and_neighbours_do_not_matter(name):
    empty, edge = (Image.new("RGB", (640, 200), "white") for _ in range(2))
    ImageDraw.Draw(edge).ellipse((5, 40, 125, 160), "red")
    encoder = load_encoder(name, CPU)
    together = features(encoder, [edge, empty, *PICTURES])
    assert cosine_similarity(together[0], together[1], dim=0) < 0.95
    assert cosine_similarity(together[:1], features(encoder, [edge])) > 0.9999


@pytest.mark.parametrize("name", [defaults.BACKBONE, SMALL])
def test_a_heat_map_is_hottest_on_its_subject(name):
    picture = Image.new("RGB", (448, 224), "white")
    picture.paste(Image.open(PHOTOS / "cat.jpg").resize((224, 224)))
    encoder = load_encoder(name, CPU)
    (cat,) = texts.embed_prompts(["a photo of a cat."], name, CPU)
    heat = cosine_similarity(cells_of(encoder, picture), cat, dim=-1)
    assert heat[:, :3].mean() > heat[:, -3:].mean() + 0.01


@pytest.mark.skipif("AVX" not in torch.backends.cpu.get_cpu_capability(), reason="needs AVX2")
def test_without_bfloat16_answers_come_from_int8_and_kept_features_stay_exact(monkeypatch):
    monkeypatch.setattr(devices, "has_bfloat16", lambda _: False)
    exact = backbones._load.__wrapped__(defaults.BACKBONE, CPU)
    photos = [Image.open(PHOTOS / name) for name in ["coffee.jpg", "raccoon.jpg"]]
    before, rounded = features(exact, photos), features(exact.approximate, photos)
    assert cosine_similarity(before, rounded).min() > 0.99
    assert not torch.equal(before, rounded)
    assert cosine_similarity(features(exact.approximate, photos[1:]), rounded[1:]) > 0.99999
    assert torch.equal(features(exact, photos), before)
    before, rounded = exact.text_tower(TEXTS), exact.approximate.text_tower(TEXTS)
    assert cosine_similarity(before, rounded).min() > 0.995
    assert not torch.equal(before, rounded)


def test_rounded_prompts_are_cached_apart(monkeypatch, tmp_path):
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path))
    monkeypatch.setattr(texts, "prefers_int8", lambda _: True)
    encoder = Mock(text_tower=lambda _: torch.eye(2)[:1])
    encoder.approximate.text_tower = lambda _: torch.eye(2)[1:]
    monkeypatch.setattr(texts, "load_encoder", lambda *_: encoder)
    assert texts.embed_prompts(["a"], SMALL, CPU, approximate=True).tolist() == [[0, 1]]
    assert texts.embed_prompts(["a"], SMALL, CPU).tolist() == [[1, 0]]


def test_a_folder_is_known_by_its_content_wherever_it_lies(shapes, tiny_clip, monkeypatch, photo):
    monkeypatch.chdir(tiny_clip.parent)
    run = kgzsl.train(shapes, backbone=tiny_clip)
    assert run.backbone.startswith("./my-clip#")
    (before,) = kgzsl.predict(shapes, photo("a.png"))
    (moved := tiny_clip.parent / "elsewhere").mkdir()
    tiny_clip = tiny_clip.rename(moved / "my-clip")
    monkeypatch.chdir(moved)
    backbones._load.cache_clear()
    assert kgzsl.predict(shapes, photo("a.png"))[0].guesses == before.guesses

    weights = load_file(tiny_clip / "model.safetensors")
    save_file(weights | {"logit_scale": torch.tensor(1.0)}, tiny_clip / "model.safetensors")
    backbones._load.cache_clear()
    with pytest.raises(KgzslError, match="moved or changed"):
        kgzsl.predict(shapes, photo("b.png", 1))


def test_pickles_other_models_and_cut_weights_are_refused(tiny_clip):
    weights = load_file(file := tiny_clip / "model.safetensors")
    save_file({k: v for k, v in weights.items() if "visual_projection" not in k}, file)
    with pytest.raises(KgzslError, match="lack visual_projection"):
        load_encoder(str(tiny_clip), CPU)
    config = {"model_type": "custom", "auto_map": {"AutoModel": "code.Model"}}
    (tiny_clip / "config.json").write_text(json.dumps(config))
    with pytest.raises(KgzslError, match="model_type is custom"):
        load_encoder(str(tiny_clip), CPU)
    file.rename(tiny_clip / "pytorch_model.bin")
    with pytest.raises(KgzslError, match="no safetensors"):
        load_encoder(str(tiny_clip), CPU)
    with pytest.raises(KgzslError, match="neither a Hugging Face name nor a folder"):
        full_name(tiny_clip / "missing")


def test_what_is_cached_needs_no_network(cats, shapes, tmp_path, monkeypatch, photo):
    def work(word):
        kgzsl.train(cats, "kernel")
        kgzsl.add(cats, f"{word} cat", parent="wildcat", description=str(tmp_path))
        kgzsl.add(shapes, f"{word} circle", parent="circle", description=str(tmp_path))
        load_encoder(defaults.BACKBONE, CPU).text_tower(["a"])
        return [kgzsl.predict(store, photo("a.png")) for store in (cats, shapes)]

    work("pale")
    backbones._load.cache_clear()
    for name in ["getaddrinfo", "create_connection"]:
        monkeypatch.setattr(socket, name, Mock(side_effect=pytest.fail.Exception("a request")))
    assert all(work("dark"))


def test_each_text_is_embedded_once(monkeypatch, tmp_path):
    monkeypatch.setenv("KGZSL_CACHE", str(tmp_path))
    tower = Mock(side_effect=load_encoder(SMALL, CPU).text_tower)
    monkeypatch.setattr(texts, "load_encoder", lambda *_: Mock(text_tower=tower))
    first = texts.embed_prompts(["b", "a", "b"], SMALL, CPU)
    again = texts.embed_prompts(["c", "b"], SMALL, CPU)
    assert [text for call in tower.call_args_list for text in call.args[0]] == ["b", "a", "c"]
    assert torch.equal(first[0], again[1])


def test_auto_tries_the_gpu_first(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", Mock(side_effect=RuntimeError("no kernel image\nmore")))
    monkeypatch.setattr(devices, "_fault", devices._fault.__wrapped__)
    assert devices.choose_device("auto") == CPU
    assert "no kernel image" in caplog.text
    with pytest.raises(KgzslError, match="no kernel image"):
        devices.choose_device("cuda")


def test_a_full_gpu_gets_smaller_batches():
    def compute(batch, room=2):
        if len(batch) > room:
            raise torch.OutOfMemoryError
        return torch.tensor(batch)

    assert devices.in_memory(compute, list(range(7))) == list(range(7))
    with pytest.raises(KgzslError, match="memory is full"):
        devices.in_memory(lambda batch: compute(batch, 0), [1, 2])


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("resnet50", "no photos given"),  # with no tag, nothing is known
        (full_name("resnet50"), "never trained on"),
        ("convnext_tiny.fb_in1k", "never trained on"),
        (full_name("convnext_tiny"), "no photos given"),
        (full_name("vit_base_patch16_224"), "no photos given"),
        ("tf_efficientnet_b0.ns_jft_in1k", "no photos given"),
        (defaults.BACKBONE, "no photos given"),
    ],
)
def test_what_unseen_means_follows_from_the_weights(name, meaning):
    assert unseen_meaning(name) == meaning
