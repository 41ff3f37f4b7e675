"""Opening, decoding and writing files, on this machine or behind a URL."""
