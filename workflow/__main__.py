from pathlib import Path

import typer

from spacy_fastdep.cli.console import friendly

from . import steps, ud
from .corpus import Corpus

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command("ud")
@friendly
def convert_ud(treebank: str, release: str = "", url: str = "", lang: str = "auto") -> None:
    ud.convert(ud.locate(treebank, release, url, Path("assets")), lang, Corpus("ud"))


@app.command()
@friendly
def train(corpus: str, config: str = "", max_steps: int = 0) -> None:
    steps.train(Corpus(corpus), config, max_steps)


@app.command()
@friendly
def evaluate(corpus: str) -> None:
    steps.evaluate(Corpus(corpus))


@app.command()
@friendly
def benchmark(corpus: str, batch_size: int = 256) -> None:
    steps.benchmark(Corpus(corpus), batch_size)


@app.command()
@friendly
def bundle(corpus: str, name: str) -> None:
    steps.bundle(Corpus(corpus), name)


if __name__ == "__main__":
    app()
