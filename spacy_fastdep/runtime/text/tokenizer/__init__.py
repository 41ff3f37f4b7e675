"""The learned tokenizer. `docs/tokenizer.md` describes it."""
