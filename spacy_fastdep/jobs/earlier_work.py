"""What becomes of the outputs and parts that earlier runs have left."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future

from ..errors import UserError
from ..files.locations import Location
from ..files.outputs import refuse_existing, refuse_inputs_as_outputs
from .executors import Workers, done
from .ledger import SKIPPED_SUFFIX, Ledger, Receipt, key
from .plan import PlannedOutput
from .recipe import JobRecipe
from .releases import choices_changed
from .tasks import is_list_of_faults

_NAMES_TO_LIST = 20


class EarlierWork:
    """Every refusal comes before anything is written, and nothing visible goes before the end."""

    def __init__(
        self,
        ledger: Ledger,
        outputs: list[PlannedOutput],
        recipe: JobRecipe,
        overwrite: bool,
        mix_releases: bool,
        say: Callable[[str], None],
    ) -> None:
        self.ledger, self.folder, self.outputs = ledger, ledger.destination, outputs
        self.mix_releases = mix_releases
        self.recipe, self.overwrite, self.say = recipe.to_json(), overwrite, say
        self.last_recipe, self.receipts = ledger.read()
        self.parts = ledger.part_notes()
        names = {name for receipt in self.receipts.values() for name in receipt.files}
        names |= {output.name + suffix for output in outputs for suffix in ("", SKIPPED_SUFFIX)}
        self.sizes = self.folder.sizes(names)
        # Those of a job with another model or other options.
        self.foreign = {
            place: receipt
            for place, receipt in self.receipts.items()
            if choices_changed(receipt.recipe, self.recipe)
        }
        self.foreign_files = [name for one in self.foreign.values() for name in self._intact(one)]
        self.kept: dict[str, Receipt] = {}

    def replaced(self, workers: Workers, target: Location) -> list[list[str] | None]:
        """For each output, the files that must give way to it, or None if it is done."""
        self._refuse_another_job(target)
        digests = self._digests(workers)
        found = [self._replaced_by(output, digests[output.name]) for output in self.outputs]
        if len(self.kept) < len(self.outputs) and not self.mix_releases:
            self._refuse_mixing(target)
        return found

    def _digests(self, workers: Workers) -> dict[str, list[str]]:
        """Only the inputs of finished outputs are read ahead of the work."""

        def futures() -> Iterator[tuple[str, Future]]:
            for name, sources in self.outputs:
                note = self.ledger.entry(name).note
                for one in sources if note in self.receipts and note not in self.foreign else ():
                    yield name, done(one.digest()) if one.tag else workers.submit(one.digest)

        found = defaultdict(list)
        for name, digest in workers.in_order(futures()):
            found[name].append(digest)
        return found

    def _refuse_another_job(self, target: Location) -> None:
        recipes = [receipt.recipe for receipt in self.foreign.values() if self._intact(receipt)]
        recipes += [self.last_recipe] if self.parts and self.last_recipe else []
        changes = {name: None for old in recipes for name in choices_changed(old, self.recipe)}
        names = ", ".join(changes).replace("gpu_floats", "device").replace("_", " ")
        problem = f"{target} has work from a job with another {names}"
        read = [source.location for output in self.outputs for source in output.sources]
        try:
            refuse_inputs_as_outputs(read, (self.folder / name for name in self.foreign_files))
        except UserError:
            raise UserError(f"{problem}, which this job reads: choose another output") from None
        if changes:
            n_files = len(self.foreign_files)
            finished = f" (finished files: {n_files:,})" if n_files else ""
            self._require_overwrite(problem, f"replace it{finished}")

    def _refuse_mixing(self, target: Location) -> None:
        mixing = "pass --mix-releases to keep them beside this release's, which may differ"
        if others := self._of_other_inputs(only_older=True):
            raise UserError(
                f"another release made outputs of other inputs in {target} ({_listed(others)}): "
                f"{mixing}, or give their inputs too, with --overwrite"
            )
        if older := self._older():
            raise UserError(
                f"another release made the finished outputs in {target} ({_listed(older)}): "
                f"{mixing}, or --overwrite to make them again"
            )

    def _older(self) -> list[str]:
        return [name for name, receipt in self.kept.items() if receipt.recipe != self.recipe]

    def _of_other_inputs(self, only_older: bool = False) -> list[str]:
        places = set(self.receipts) - set(self.foreign) - self._own_notes()
        receipts = (self.receipts[place] for place in places)
        wanted = (one for one in receipts if not only_older or one.recipe != self.recipe)
        names = (name for receipt in wanted for name in self._intact(receipt))
        return sorted(name for name in names if not name.endswith(SKIPPED_SUFFIX))

    def _replaced_by(self, output: PlannedOutput, digests: list[str]) -> list[str] | None:
        name, receipt = output.name, self.receipts.get(self.ledger.entry(output.name).note)
        old = self._intact(receipt) if receipt else []
        if receipt and not choices_changed(receipt.recipe, self.recipe):
            if any(file in self.sizes and file not in old for file in receipt.files):
                problem = f"{self.folder / name} has changed since it was made"
                self._require_overwrite(problem, "replace it")
            elif old and not _has_inputs(receipt, output, digests):
                problem = (
                    f"{output.sources[0].name} has changed since {self.folder / name} was made"
                )
                if old != [name + SKIPPED_SUFFIX]:
                    self._require_overwrite(problem, "parse it again")
            elif len(old) == len(receipt.files) and (
                receipt.recipe == self.recipe or self.mix_releases or not self.overwrite
            ):
                self.kept[name] = receipt
                return None
        if name in self.sizes and name not in old:
            refuse_existing(self.folder / name, self.overwrite)
            old.append(name)
        faults = name + SKIPPED_SUFFIX
        if faults in self.sizes and faults not in old and is_list_of_faults(self.folder / faults):
            old.append(faults)
        return old

    def begin(self) -> None:
        """Drop the parts that another recipe or release made, and say what is kept."""
        if self.last_recipe != self.recipe:
            if self.parts and not choices_changed(self.last_recipe, self.recipe):
                self.say("Another release began this job, so unfinished outputs start afresh.")
            self.ledger.parts.remove_folder()
            self.parts = []
            self.ledger.begin(self.recipe)
        if self.kept:
            n_skipped = sum(receipt.n_skipped for receipt in self.kept.values())
            without = f", without {n_skipped:,} damaged records" if n_skipped else ""
            n_done, n_outputs = len(self.kept), len(self.outputs)
            self.say(f"{n_done:,} of {n_outputs:,} files were done already{without}.")
        if older := self._older():
            self.say(f"Kept from another release: {_listed(older)}. --overwrite makes them again.")
        if others := self._of_other_inputs():
            self.say(f"{len(others):,} files there, such as {others[0]}, are of other inputs.")

    def end(self) -> None:
        """Remove what is left of a job that this one has replaced. Edited files are the user's."""
        for place in set(self.foreign) - self._own_notes():
            for name in self._intact(self.foreign[place]):
                (self.folder / name).remove()
            place.remove()

    def _own_notes(self) -> set[Location]:
        return {self.ledger.entry(output.name).note for output in self.outputs}

    def _intact(self, receipt: Receipt) -> list[str]:
        return [name for name, size in receipt.files.items() if self.sizes.get(name) == size]

    def _require_overwrite(self, problem: str, remedy: str) -> None:
        if not self.overwrite:
            raise UserError(f"{problem}: pass --overwrite to {remedy}")


def _listed(names: list[str]) -> str:
    n_more = len(names) - _NAMES_TO_LIST
    return ", ".join(names[:_NAMES_TO_LIST]) + (f" and {n_more:,} more" if n_more > 0 else "")


def summary_of(digests: list[str]) -> list[str]:
    """Short, however many inputs share an output."""
    return digests if len(digests) == 1 else [key(digests)]


def _has_inputs(receipt: Receipt, output: PlannedOutput, digests: list[str]) -> bool:
    is_format_1 = receipt.recipe.get("output_version") == 1
    return receipt.inputs == summary_of(digests) or (
        is_format_1 and receipt.inputs == [one.digest_in_format_1() for one in output.sources]
    )
