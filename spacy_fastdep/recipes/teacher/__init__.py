"""Transformers as teachers. Only `architecture` can be imported without PyTorch."""
