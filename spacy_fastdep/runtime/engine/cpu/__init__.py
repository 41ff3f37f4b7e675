"""The parsing loop and the vector kernels for CPUs."""
