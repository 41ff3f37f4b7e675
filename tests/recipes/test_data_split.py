from collections import Counter
from itertools import islice

import numpy
import pytest

from spacy_fastdep.errors import UserError
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.recipes.data_split import DataSplit
from spacy_fastdep.storage.inventory import Inventory
from spacy_fastdep.training.counts import CorpusCounts


def flat(text):
    rows = [
        [str(n), form, "_", "X", "_", "_", str(int(n > 1)), "dep" if n > 1 else "root", "_", "_"]
        for n, form in enumerate(text.split(), 1)
    ]
    return Sentence(rows)


def numbered(count, word="silver"):
    return [flat(f"{word} sentence {n}") for n in range(count)]


def test_dev_text_is_left_out_however_it_is_split():
    long = "one two three four five six seven eight nine ten"
    data = DataSplit([flat("I do n't know ."), flat(long)])
    data.add_silver(map(flat, ["i don’t KNOW", f"and {long[:-4]}", "I know", "I know !"]))
    assert (data.n_in_dev, data.n_repeated, len(data.corpus)) == (2, 1, 1)


@pytest.mark.parametrize(("n_given", "n_apart"), [(0, 20), (1, 20), (2500, 10)])
def test_what_is_held_out_is_silver_and_is_never_trained_on(n_given, n_apart):
    dev = [flat("given dev")] * n_given
    data = DataSplit(dev)
    data.add_gold(numbered(30, "gold"))
    data.add_silver(numbered(200) + numbered(200))
    data.hold_out()
    counts = data.corpus.counts(data.is_used)
    apart = data.held_out + data.dev[n_given:]
    assert len(apart) == n_apart and counts.texts["gold"] == 30

    runs = list(islice(data.mixed(2), 2000))
    texts = numpy.array(list(data.corpus.numberings["texts"]))
    words = numpy.concatenate([texts[data.corpus.column("texts")[run]] for run in runs]).reshape(
        -1, 3
    )
    met = {" ".join(row) for row in words}
    assert len(met) == 230 - len(apart) and not met & {one.text().strip() for one in apart}
    assert (words[:, 0] == "gold").mean() == pytest.approx(60 / (260 - len(apart)), abs=0.01)


def test_other_scripts_are_compared_by_their_own_units():
    chinese = "水獭每天早上在河边的芦苇里捉鱼"
    data = DataSplit([flat(chinese)])
    data.add_silver(map(flat, [f"{chinese}他走了", "लड़की गयी", "लड़का गया"]))
    assert (data.n_in_dev, data.n_repeated, len(data.corpus)) == (1, 0, 2)


def test_an_xpos_that_silver_gives_alone_has_a_class_however_rare_in_gold():
    tags = Counter({("ADJ", "JJ"): 9000, ("ADJ", "JJS"): 400, ("", "JJ"): 10**7, ("", "JJS"): 99})
    assert CorpusCounts(tags=tags).extend(Inventory()).tags == (("ADJ", "JJ"), ("ADJ", "JJS"))


def test_too_little_silver_is_refused():
    data = DataSplit([])
    data.add_silver(numbered(19))
    with pytest.raises(UserError, match="only 19"):
        data.hold_out()
