"""Where the state of an output folder lies, and moving it there.

It lies beside the folder, as Polars takes every file in a folder for data, hidden or not.
"""

import os

from ..files.locations import Location, copy_access
from .ledger import STATE_FOLDER, Destination, Ledger
from .releases import OUTPUT_VERSION

_LISTS = "skipped"
# Before this format, the lists of skipped records lay among the outputs.
_FIRST_WITH_LISTS = 3


def ledger_for(folder: Location) -> Ledger:
    """Inside the folder only if nothing can be written beside it."""
    folder = folder.resolved()
    beside = Ledger.beside(folder).state
    return _ledger(beside if _is_usable(beside, folder) else folder / STATE_FOLDER, folder)


def _ledger(state: Location, folder: Location) -> Ledger:
    return Ledger(state, Destination(folder, state / _LISTS))


def _is_usable(beside: Location, folder: Location) -> bool:
    if folder.is_local:
        # A file can't be renamed into another mount, whose parent may also vanish with a container.
        is_locked = folder.exists() and not os.access(folder.parent.path, os.W_OK)
        return not os.path.ismount(folder.path) and (beside.exists() or not is_locked)
    if "/" not in folder.path.strip("/"):  # a whole bucket
        return False
    try:
        (beside / "probe").write(b"")
    except PermissionError:
        return False
    (beside / "probe").remove()
    return True


def make_folder(ledger: Ledger) -> None:
    """Whoever deletes an output folder means to start afresh."""
    folder = ledger.destination.folder
    if not folder.is_local:
        return
    if not folder.exists():
        ledger.version()  # a newer release's state is not ours to delete
        ledger.state.remove_folder(["parts", "done", _LISTS])
        ledger.job.remove()
        os.makedirs(folder.path, exist_ok=True)
    # The state holds the same text as the outputs do.
    copy_access(folder.path, ledger.state.path)


def misplaced(ledger: Ledger) -> Ledger | None:
    """A state inside the folder that is yet to be moved, or whose lists are."""
    folder = ledger.destination.folder
    inside = _ledger(folder / STATE_FOLDER, folder)
    if (version := inside.version()) is None:
        return None
    if version < _FIRST_WITH_LISTS:
        return Ledger(inside.state, Destination(folder, folder))
    return inside if inside.state != ledger.state else None


def migrate(old: Ledger, new: Ledger) -> None:
    """If this is cut off, the next run finishes it, as the old `job.json` goes last."""
    recipe, receipts = old.read()
    is_moving = old.state != new.state
    if is_moving:
        new.begin(recipe)
        # Another release's parts are about to be dropped, so their notes will do.
        is_current = recipe.get("output_version") == OUTPUT_VERSION
        parts = old.parts.files() if is_current else old.part_notes()
        for file in [*parts, *(old.state / "done").files()]:
            file.move_to(new.state / file.path[len(old.state.path) + 1 :])
        receipts = new.read()[1]
    for name in {name for receipt in receipts.values() for name in receipt.files}:
        file, target = old.destination / name, new.destination / name
        if file != target and file.facts():
            file.move_to(target)
    if is_moving:
        old.job.remove()
    else:
        new.begin(recipe)
