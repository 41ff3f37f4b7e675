"""Tokenizers for tests: the bundled ones, and two learned from made-up treebanks."""

import random
from functools import cache

from hypothesis import strategies as st

from spacy_fastdep import pretrained
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.runtime.text.normalizer import normalized
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer
from spacy_fastdep.storage import model_files
from spacy_fastdep.training.tokenizer.learning import learn_from_treebanks

NAMES = ["en_ewt_fast", "en_web_fast", "french", "japanese"]
SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]
BITS = ["a", "b", "e.g", "O", "Dr", "can", "n't", "'s", "’", "é", "e\u0301", "漢", "の", "3", "000"]
BITS += ["du", "Des", "parle des", "20 000", "-se", "www.a.org", "http://", "@", "x.com", "\u200b"]
BITS += [
    "😀",
    "🏽",
    "\u200d",
    "\ufe0f",
    "🇫",
    "🇷",
    "\u1100",
    "\u1161",
    "\u11a8",
    "क",
    "\u094d",
    "\0",
]
BITS += [*':;-().,_<>^=8*/\\"|`', "\u0600", "EE.", "UU."]
any_text = st.lists(
    st.sampled_from(BITS)
    | st.sampled_from([" ", " ", "\n", "\r\n"])
    | st.sampled_from(SPACES)
    | st.characters(codec="utf-8"),
    max_size=30,
).map("".join)


def sentence(marked):
    """A space parts tokens, and so does a bar, with no space. "du=de+le" has two words."""
    rows, n_words = [], 0
    for chunk in marked.split(" "):
        tokens = chunk.split("|")
        for place, token in enumerate(tokens, 1):
            form, _, words = token.replace("_", " ").partition("=")
            misc = "_" if place == len(tokens) else "SpaceAfter=No"
            if words:
                rows.append(
                    [f"{n_words + 1}-{n_words + words.count('+') + 1}", form, *"_" * 7, misc]
                )
            for word in words.split("+") if words else [form]:
                n_words += 1
                arc = ("0", "root") if n_words == 1 else ("1", "dep")
                rows.append(
                    [str(n_words), word, "_", "X", "_", "_", *arc, "_", "_" if words else misc]
                )
    return Sentence(rows)


def french(count=300):
    pick = random.Random(0).choice
    subjects = ["Il", "Elle", "L'|homme", "M. Roy", "Le chat"]
    objects = [
        "parle du=de+le pain",
        "parle des=de+les amis",
        "mange des fruits",
        "va au=à+le port|, puis rentre",
        "dit lave-se=lave+se",
        "dit vende-se=vende+se",
        *(f"doit {n}_{n * 37 % 900 + 100} francs" for n in range(10, 13)),
        *(f"vit en 19{n}0 {n} mois" for n in range(5, 7)),
    ]
    return [sentence(f"{pick(subjects)} {pick(objects)}|.") for _ in range(count)]


def japanese(count=300):
    """As in Japanese-GSD, a sentence's last word is marked as followed by a space."""
    pick = random.Random(0).choice
    nouns, verbs = ["猫", "学生", "先生", "東京", "パン", "電車"], ["見|た", "食べ|た", "待つ"]
    return [sentence(f"{pick(nouns)}|は|{pick(nouns)}|を|{pick(verbs)}|。") for _ in range(count)]


@cache
def tokenizer(name):
    if name in pretrained.LANGUAGES:
        return Tokenizer.from_saved(
            *model_files.read_folder(pretrained.folder(name)).parts["tokenizer"]
        )
    return learn_from_treebanks({"french": french, "japanese": japanese}[name]())


def shown(own, text):
    """Tokens parted by spaces, with a plus between the words of one."""
    return " ".join("+".join(words).replace(" ", "_") for _, words in own.tokens(text))


def is_visible(text):
    return bool(normalized(text).strip())
