"""Classify photos as transformers' documentation does, in batches, with text vectors at hand."""

import time
from pathlib import Path

import torch
from PIL import Image
from transformers import AutoTokenizer, SiglipImageProcessor, SiglipModel

from kgzsl import KnowledgeStore
from kgzsl.defaults import BACKBONE
from kgzsl.encoders.hub import model_folder

_CLASSES = 4017


@torch.inference_mode()
def predict(folder, device):
    start, paths = time.perf_counter(), sorted(Path(folder).glob("*.jpg"))
    model = SiglipModel.from_pretrained(model_folder(BACKBONE)).vision_model.eval().to(device)
    processor = SiglipImageProcessor.from_pretrained(model_folder(BACKBONE))
    texts = torch.randn(_CLASSES, model.config.hidden_size).to(device)  # only their size matters
    for first in range(0, len(paths), 32):
        images = [Image.open(path).convert("RGB") for path in paths[first : first + 32]]
        features = model(**processor(images, return_tensors="pt").to(device)).pooler_output
        (features @ texts.T).softmax(dim=1).topk(3).indices.cpu()
    return time.perf_counter() - start


@torch.inference_mode()
def names(store, device):
    """Embed one prompt for each class."""
    labels = [row["label"].value for row in KnowledgeStore(store).select("classes")]
    start, texts = time.perf_counter(), [f"a photo of a {label.lower()}." for label in labels]
    model = SiglipModel.from_pretrained(model_folder(BACKBONE)).text_model.eval().to(device)
    tokenizer = AutoTokenizer.from_pretrained(model_folder(BACKBONE))
    for first in range(0, len(texts), 32):
        tokens = tokenizer(texts[first : first + 32], padding="max_length", max_length=64)
        model(torch.tensor(tokens["input_ids"], device=device)).pooler_output.cpu()
    return time.perf_counter() - start
