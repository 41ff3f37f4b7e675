"""Transformers as teachers. Only `architecture` and `bundled` can be imported without PyTorch."""
