"""The bundled models' recipes, which name their text and their test sets."""

from pathlib import Path

from spacy_fastdep.recipes.recipe import Recipe
from spacy_fastdep.recipes.recipe_file import read_options

RECIPES = Path(__file__).resolve().parents[1] / "configs" / "recipes"


def recipe_of(name: str) -> Recipe:
    return Recipe.of(read_options(RECIPES / f"{name}.toml") | {"output": name})
