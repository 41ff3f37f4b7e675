"""What a dependency scheme is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from .patterns import HeadTable, LabelTable, Pattern
from .tree import Node


@dataclass
class Arcs:
    """Indexed by word position. Position 0 stands above the root."""

    heads: list[int]
    labels: list[str]

    def attach(self, dependent: int, head: int, label: str) -> None:
        self.heads[dependent], self.labels[dependent] = head, label

    def top_down(self) -> list[int]:
        """The words' positions, each after its head's."""
        dependents: list[list[int]] = [[] for _ in self.heads]
        for position, head in enumerate(self.heads[1:], 1):
            dependents[head].append(position)
        order = dependents[0]
        for position in order:
            order.extend(dependents[position])
        return order

    def depths(self) -> list[int]:
        depths = [0] * len(self.heads)
        for position in self.top_down():
            depths[position] = depths[self.heads[position]] + 1
        return depths


@dataclass(frozen=True)
class Scheme:
    heads: HeadTable
    labels: LabelTable
    other_coordinators: Pattern
    # Each conjunct depends on the one before it, or else all depend on the first.
    chains_conjuncts: bool
    prepare: tuple[Callable[[Node], None], ...] = ()  # run on the tree, before traces are followed
    regroup: tuple[Callable[[Node], None], ...] = ()  # run on each phrase, before heads are found
    adjust: tuple[Callable[[list[Node], Arcs], None], ...] = ()  # run on the finished arcs
