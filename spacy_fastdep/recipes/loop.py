"""The training loop. Unlike spaCy's, it can go on from a checkpoint, and needs no Docs."""

from collections.abc import Callable, Iterable
from itertools import count, repeat
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.util import fix_random_seed
from thinc.api import Optimizer

from ..progress import Meter, say
from . import snapshots
from .stages import Saved


class Plan(NamedTuple):
    """The fields from `optimizer` on are as in a config's [training] block."""

    batches: Iterable[tuple[int, Any]]  # each with its epoch
    learn: Callable[[Any, float], float]  # adds a batch's gradient, given the dropout
    evaluate: Callable[[], tuple[float, dict[str, Any]]] | None
    optimizer: Optimizer
    max_steps: int
    dropout: Any = 0.0
    seed: int | None = 0
    eval_frequency: int = 0
    patience: int = 0
    frozen_components: Iterable[str] = ()
    before_update: Callable[[Language, dict[str, Any]], None] | None = None
    log_step: Callable[[dict[str, Any] | None], None] = lambda _: None


class Loop:
    def __init__(self, nlp: Language, plan: Plan) -> None:
        self.nlp, self.plan = nlp, plan
        self.step = self.scored_step = self.epoch = self.n_words = 0
        self.loss = 0.0  # since the last score
        self.best: dict[str, Any] = {"score": -1.0, "step": 0}

    def run(self, action: str, checkpoint: Saved) -> None:
        """Leaves the pipeline with the weights that scored best."""
        nlp, plan = self.nlp, self.plan
        if saved := checkpoint.read():
            vars(self).update(saved["progress"])
            snapshots.restore(nlp, saved["state"], plan.optimizer)
            say(f"Going on from step {self.step:,}.")
        pipes = [pipe for name, pipe in nlp.pipeline if name not in plan.frozen_components]
        batches, is_fixed = iter(plan.batches), isinstance(plan.dropout, int | float)
        dropouts = repeat(plan.dropout) if is_fixed else iter(plan.dropout)
        with Meter(action, "steps", plan.max_steps or None, self.step) as meter:
            for step in range(1, plan.max_steps + 1) if plan.max_steps else count(1):
                # So no step's chances depend on whether the steps before it were taken in this run.
                fix_random_seed(((plan.seed or 0) * 1_000_003 + step) % 2**32)
                (epoch, batch), dropout = next(batches, (0, None)), next(dropouts)
                if batch is None or 0 < plan.patience <= self.scored_step - self.best["step"]:
                    break
                if step > self.step:
                    if plan.before_update:
                        plan.before_update(nlp, {"step": step, "epoch": epoch})
                    self.loss += plan.learn(batch, dropout)
                    for pipe in filter(snapshots.is_trainable, pipes):
                        pipe.finish_update(plan.optimizer)  # type: ignore[attr-defined]
                    self.step, self.epoch = step, epoch
                    self.n_words += sum(map(len, batch))
                    meter.add(1)
                    if plan.eval_frequency and step % plan.eval_frequency == 0:
                        self._score()
                    else:
                        plan.log_step(None)
                    if checkpoint.is_due:
                        self._save(checkpoint)
                plan.optimizer.step_schedules()
        self.keep_best()

    def keep_best(self) -> None:
        """The latest weights are scored too."""
        if self.plan.evaluate:
            if self.scored_step < self.step:
                self._score()
            snapshots.restore(self.nlp, self.best["weights"])
            self.nlp.meta["performance"] = self.best["scores"]

    def _score(self) -> None:
        assert self.plan.evaluate
        with self.nlp.use_params(self.plan.optimizer.averages):
            total, found = self.plan.evaluate()
            scores = {name: float(one) for name, one in found.items() if isinstance(one, float)}
            # The model is to be the same however fast it was made.
            scores.pop("speed", None)
            if total >= self.best["score"]:
                self.best = {"score": float(total), "step": self.step, "scores": scores}
                self.best["weights"] = snapshots.take(self.nlp)
        loss, las = self.loss / (self.step - self.scored_step), 100 * scores.get("dep_las", 0)
        say(f"Step {self.step:,}: loss {loss:.3f}, dev LAS {las:.2f}")
        self.plan.log_step(
            {"epoch": self.epoch, "step": self.step, "score": total, "other_scores": found}
            | {"losses": dict.fromkeys(self.nlp.pipe_names, self.loss), "words": self.n_words}
            | {"checkpoints": [(self.best["score"], self.best["step"])], "seconds": 0}
        )
        self.scored_step, self.loss = self.step, 0.0

    def _save(self, checkpoint: Saved) -> None:
        progress = {name: one for name, one in vars(self).items() if name not in ("nlp", "plan")}
        state = snapshots.take(self.nlp, self.plan.optimizer)
        checkpoint.write({"progress": progress, "state": state})
