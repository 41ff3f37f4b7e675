"""The float model that is trained, as Thinc layers on NumPy or CuPy."""
