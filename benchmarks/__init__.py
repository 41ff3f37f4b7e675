"""Run each from the root of the checkout, with `python -m`. `docs/benchmarks.md` lists them."""
