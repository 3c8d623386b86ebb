"""Defaults that the command line shows without importing torch."""

BACKBONE = "google/siglip2-base-patch16-224"
SMALL_BACKBONE = "timm/vit_base_patch32_clip_224.openai"  # which reads texts far faster
PAPERS_BACKBONE = "resnet50.tv_in1k"
UNKNOWN_BACKBONE = "unknown"  # of a run on features that came without a tag
TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # beside a backbone that reads no text
PROMPT = "a photo of a {}"
CONFIDENCE = 0.9
PORT = 8000
