"""One variant under one seed: training it once, and measuring it."""

import hashlib
import io
import json
import statistics
import tempfile
import time
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, train
from thinc.api import Config

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.outputs import output_file, output_pipeline
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import BLANK, UPOS, XPOS, Sentence
from spacy_fastdep.pipeline.docs.conllu import unparsed_doc
from spacy_fastdep.pipeline.sentences import parse_sentences
from spacy_fastdep.recipes.configs import set_steps
from spacy_fastdep.treebanks.scoring import score

from ..corpus import Corpus
from .variants import VARIANTS

TIMED_PASSES = 9
BASE_CONFIG = Path(__file__).with_name("base.cfg")


@dataclass(frozen=True)
class Plan:
    corpus: str
    budget: int
    vectors: str = ""
    # Above 0, no run takes more steps than this.
    max_steps: int = 0

    @property
    def results(self) -> Path:
        return Path("metrics", "reproduction", self.corpus)

    def sentences(self, split: str) -> list[Sentence]:
        return list(read_conllu(Corpus(self.corpus).file(f"{split}.conllu"), Faults()))


@dataclass(frozen=True)
class Run:
    plan: Plan
    variant: str
    seed: int = 0

    @property
    def pipeline(self) -> Path:
        return Path("training", "reproduction", self.plan.corpus, f"{self.variant}-{self.seed}")

    @property
    def record(self) -> Path:
        return self.plan.results / "runs" / f"{self.variant}-{self.seed}.json"

    def config(self) -> Config:
        variant, corpus = VARIANTS[self.variant], Corpus(self.plan.corpus)
        paths = {f"paths.{split}": str(corpus.file(f"{split}.spacy")) for split in ("train", "dev")}
        overrides = variant.overrides | paths | {"system.seed": self.seed, "nlp.lang": corpus.lang}
        bundled = resources.files("spacy_fastdep.configs")
        text = (bundled / variant.config if variant.config else BASE_CONFIG).read_text()
        config = Config().from_str(text, interpolate=False, overrides=overrides)
        words = config["components"]["fast_dep"]["model"]["words"]
        words["pretrained"] = words["pretrained"] and bool(self.plan.vectors)
        config["paths"]["vectors"] = self.plan.vectors if words["pretrained"] else None
        steps = config["training"]["max_steps"]
        if variant.length:
            steps = config["training"]["eval_frequency"] = variant.length * self.plan.budget
        set_steps(config, steps := min(steps, self.plan.max_steps or steps))
        # spaCy keeps only checkpoints that it has evaluated, so the last step must be one.
        if steps % config["training"]["eval_frequency"]:
            config["training"]["eval_frequency"] = steps
        config["training"]["logger"]["progress_bar"] = False
        return config

    def fingerprint(self) -> str:
        """Changes with whatever would change the scores, the predicted tags included."""
        digest = hashlib.sha256(self.config().to_str().encode())
        for split in ("train", "dev", "test"):
            digest.update(Corpus(self.plan.corpus).file(f"{split}.conllu").read_bytes())
        if self != self.tagger:
            digest.update(self.tagger.fingerprint().encode())
        return digest.hexdigest()

    @property
    def tagger(self) -> "Run":
        return Run(self.plan, "fast")

    def result(self) -> dict[str, Any] | None:
        """None unless the run has finished, with today's config and data."""
        if not (self.record.exists() and self.pipeline.exists()):
            return None
        result = json.loads(self.record.read_text())
        return result if result["fingerprint"] == self.fingerprint() else None

    def execute(self) -> None:
        self.record.unlink(missing_ok=True)
        with tempfile.TemporaryDirectory() as work:
            nlp, started = init_nlp(self.config()), time.process_time()
            train(nlp, Path(work), stdout=io.StringIO())
            seconds = time.process_time() - started
            nlp = spacy.load(Path(work, DIR_MODEL_BEST))
        with output_pipeline(self.pipeline, overwrite=True) as draft:
            nlp.to_disk(draft)
        tagged = self.plan.sentences("test")
        for row in (row for sentence in tagged for row in sentence.words):
            row[UPOS] = row[XPOS] = BLANK
        tagged = list(parse_sentences(spacy.load(self.tagger.pipeline), tagged))
        result = {
            "fingerprint": self.fingerprint(),
            "training_seconds": seconds,
            "dev": self._scores(nlp, "dev", self.plan.sentences("dev")),
            "gold_tags": self._scores(nlp, "test", self.plan.sentences("test")),
            "predicted_tags": self._scores(nlp, "test", tagged),
        }
        with output_file(self.record, overwrite=True) as out:
            out.write(json.dumps(result, indent=1).encode())

    def _scores(self, nlp: Language, split: str, given: list[Sentence]) -> dict[str, float]:
        metrics = score(self.plan.sentences(split), parse_sentences(nlp, given)).metrics
        return {name: metrics[name].f1 for name in ("UPOS", "UAS", "LAS") if name in metrics}

    def words_a_second(self) -> float:
        """On one thread, from the test set's sentences and tags, as in the thesis."""
        nlp, sentences, speeds = spacy.load(self.pipeline), self.plan.sentences("test"), []
        for _ in range(TIMED_PASSES):
            docs = [unparsed_doc(nlp.vocab, sentence, with_tags=True) for sentence in sentences]
            started = time.perf_counter()
            n_words = sum(map(len, nlp.pipe(docs)))
            speeds.append(n_words / (time.perf_counter() - started))
        return statistics.median(speeds)
