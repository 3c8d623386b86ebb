"""Classify photos as timm's documentation does, in batches."""

from pathlib import Path

import numpy as np
import timm
import torch
from PIL import Image

from kgzsl.defaults import PAPERS_BACKBONE
from kgzsl.encoders.hub import cap_timeouts


@torch.inference_mode()
def _outputs(paths, device, **options):
    cap_timeouts()
    model = timm.create_model(PAPERS_BACKBONE, pretrained=True, **options).eval().to(device)
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    for start in range(0, len(paths), 32):
        images = [transform(Image.open(path).convert("RGB")) for path in paths[start : start + 32]]
        yield model(torch.stack(images).to(device)).cpu()


def predict(folder, device):
    for logits in _outputs(sorted(Path(folder).glob("*.jpg")), device):
        logits.softmax(dim=1).topk(3)


def features(output, folder, device):
    paths = sorted(Path(folder).glob("*/*.jpg"))
    rows = torch.cat(list(_outputs(paths, device, num_classes=0)))
    np.savez(output, features=rows.numpy(), labels=[path.parent.name for path in paths])
