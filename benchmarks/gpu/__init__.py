"""The check of the GPU code, and the bundle that takes it to a machine with no network."""
