"""How the bundled models' tokenizers are made."""
