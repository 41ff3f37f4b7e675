"""Making a model: a recipe, its stages and their checkpoints."""
