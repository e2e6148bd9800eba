"""Sentence embeddings of dictionary definitions. Making them takes a few minutes and downloads a model."""

from pathlib import Path

import numpy as np

WORDNET = Path("/usr/share/wordnet")
"""WordNet 3.0 (Princeton University), from Debian's wordnet-base."""
MODEL = "Xenova/all-MiniLM-L6-v2"
BATCH = 128


def definitions(n: int) -> list[str]:
    """A seeded sample of WordNet's distinct definitions, without their usage examples."""
    files = sorted(WORDNET.glob("data.*"))
    if not files:
        raise SystemExit(f"{WORDNET} is missing. Install Debian's wordnet-base.")
    lines = (line for file in files for line in file.read_text().splitlines() if " | " in line)
    texts = sorted({line.split(" | ")[1].split(";")[0].strip() for line in lines})
    return [texts[i] for i in np.random.default_rng(0).permutation(len(texts))[:n]]


def embed(texts: list[str]) -> np.ndarray:
    """The mean of each text's token vectors, scaled to unit length."""
    from huggingface_hub import hf_hub_download
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding = None
    session = InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    tokens = [encoding.ids for encoding in tokenizer.compile().encode_batch(texts)]
    lengths, vectors = np.array([len(ids) for ids in tokens]), np.empty((len(texts), 384), np.float32)
    for length in np.unique(lengths):  # texts of one length need no padding
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, 1 + len(rows) // BATCH):
            ids = np.array([tokens[row] for row in batch])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
