"""The engine on an NVIDIA GPU. Only this package imports CuPy."""
