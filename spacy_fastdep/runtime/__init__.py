"""Running a model: the native pass over blocks of text, and the stages that it calls."""
