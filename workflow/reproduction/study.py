"""All the runs, in order. Finished runs are kept, so a stopped study goes on where it was."""

import multiprocessing
import os
from pathlib import Path

from spacy_fastdep.errors import UserError
from spacy_fastdep.progress import say

from . import report
from .runs import Plan, Run
from .variants import CLOSE, COMPARISONS, SEEDS, VARIANTS


def reproduce(plan: Plan, jobs: int) -> None:
    try:
        from . import plots
    except ImportError as error:
        raise UserError(f"the plots need {error.name}: pip install '.[reproduce]'") from None
    if plan.budget < 1 or jobs < 1:
        raise UserError("reproduce_steps and jobs must be at least 1")
    if plan.vectors and not Path(plan.vectors).is_dir():
        raise UserError(f"vectors is {plan.vectors}, which is not a pipeline's folder")
    if not plan.vectors:
        say("Leaving out the pretrained vectors: set --vars.vectors to a pipeline that has some.")
    runs = {name: [Run(plan, name)] for name in VARIANTS if plan.vectors or name != "pretrained"}
    _finish(runs["fast"], jobs)
    _finish([run for (run,) in runs.values()], jobs)

    def las(name: str) -> float:
        return report.mean(runs[name][:1], "predicted_tags", "LAS")

    for pair in COMPARISONS:
        if abs(las(pair[0]) - las(pair[1])) < CLOSE:
            runs |= {name: [Run(plan, name, seed) for seed in SEEDS] for name in pair}
    _finish([run for seeds in runs.values() for run in seeds], jobs)

    say("Timing each variant")
    speeds = {name: seeds[0].words_a_second() for name, seeds in runs.items()}
    (plan.results / "tables.md").write_text(report.tables(runs, speeds), "utf-8")
    plots.speed_against_accuracy(runs, speeds, plan.results / "speed-accuracy.png")
    plots.embeddings(runs["chen_manning"][0].pipeline, plan.results)
    say(f"Wrote the tables and plots to {plan.results}")


def _finish(runs: list[Run], jobs: int) -> None:
    pending = [run for run in runs if run.result() is None]
    if not pending:
        return
    say(f"Training {len(pending)} of {len(runs)} runs")
    # For the workers, whose CPU seconds are the training times.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool(min(jobs, len(pending))) as pool:
        for done, run in enumerate(pool.imap_unordered(_execute, pending), 1):
            las = report.mean([run], "dev", "LAS")
            say(f"{done}/{len(pending)}: {run.variant}, seed {run.seed}, dev LAS {las:.2f}")


def _execute(run: Run) -> Run:
    run.execute()
    return run
