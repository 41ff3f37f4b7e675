"""CoNLL-U, and the tables that resemble it."""
