"""Integer inference: arrays in, arrays out."""
