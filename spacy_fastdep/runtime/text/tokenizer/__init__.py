"""The learned tokenizer. `docs/model.md` describes it."""
