"""Learning a tokenizer from tokenised text."""
