"""Kinds of English token that the treebanks have too few of, written in EWT's conventions."""

import random
from collections.abc import Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase, digits

from spacy_fastdep.training.tokenizer.texts import GoldToken, Text


def _each(text: str) -> list[str]:
    return text.split()


# Those that are also common words, such as "sat." and "fig.", count only with their capital.
ABBREVIATIONS = _each(
    """Adm. Amb. Asst. Atty. Brig. Capt. Cdr. Cllr. Cmdr. Col. Cpl. Det. Dr. Drs. Fr. Gen. Gov. Hon.
    Insp. Lt. Maj. Messrs. Mlle. Mme. Mr. Mrs. Ms. Msgr. Mx. Pres. Prof. Profs. Pvt. Rep. Reps. Rev.
    Sen. Sens. Sgt. Supt. Jr. Sr. Esq. Assn. Assoc. Bros. Co. Corp. Dept. Inc. Ltd. Univ. Apt. Ave.
    Blvd. Ft. Hwy. Mt. Rd. Sq. St. Ste. Ch. Chap. Eq. Eqn. Eqs. Ext. Fig. Figs. Nos. Op. Para. Pt.
    Ref. Refs. Sec. Sect. Suppl. Tbl. Tel. Thm. Vol. Vols. Jan. Feb. Mar. Apr. Jun. Jul. Aug. Sep.
    Sept. Oct. Nov. Dec. Mon. Tue. Tues. Wed. Thu. Thur. Thurs. Fri. Ala. Ariz. Calif. Colo. Conn.
    Fla. Mich. Minn. Okla. Tenn. Wis. Ph.D. B.A. M.A. M.D. B.Sc. M.Sc. U.K. U.N. E.U. U.S.A. a.m.
    p.m. al. approx. ca. cf. ch. dept. eds. eq. esp. est. excl. govt. ibid. Ibid. incl. misc. pp.
    resp. sp. spp. sq. subsp. tbsp. tsp. viz. vol. vols. vs."""
)
# A bar parts two tokens. 0 is any digit, A any capital, a any small letter, and W any word.
_SHAPES = _each(
    """000-000-0000 000.000.0000 000-0000 0-000-000-0000 0000-00-00 0.0.0 0.00.0 00.0.00 v0.0 v0.0.0
    A00 A00A A000A AA00 AA000 AA00AA A0A0 0A0 a0 a00 a0a0 a00a aa00a aaa000 W|.|[|0|] W|,|[|00|]
    W|[|0|]|[|0|] W|:|W W|;|W W|...|W _|W|_ *|W|* '|W|' ‘|W|’ '|W|,|' '|W|?|' (|(|W|)|)
    '|Ws|' ‘|Ws|’ (|a|) a|) (|0|) W_W W_W_W W_00 @W @W_W #W W|.|W W|,|W"""
)
# In small letters and before a capital, these end a sentence.
_ALSO_WORDS = _each("chap fig figs gen mar op para ref refs rep reps rev sec sect wed")
_EXTENSIONS = _each(
    """pdf doc docx xls xlsx ppt pptx txt csv htm html jpg jpeg png gif svg mp3 mp4 zip gz exe py js
    cpp json xml yml md cfg"""
)
# EWT keeps these with the word after their hyphen.
_PREFIXES = _each(
    "anti bi co counter de e ex inter intra mid mis multi non pan post pre re semi un"
)
_WHOLE = _each(""":) :-) :( :-( ;) ;-) :D :-D :P :-P :p :/ :-/ :'( :o :O =) <3 ^_^ -_- C++ C#""")
_CONTRACTIONS = _each(
    "could|n't|'ve should|n't|'ve would|n't|'ve I|'d|'ve he|'d|'ve U.S.|'s U.K.|'s Inc.|'s Jr.|'s"
)
_EXAMPLES_A_KIND = 12


def phrases(words: Sequence[str]) -> Iterator[Text]:
    """`words` are ordinary words, to fill the shapes with."""
    chance = random.Random(0)
    choices = {"0": digits, "A": ascii_uppercase, "a": ascii_lowercase, "W": words}

    def filled(shape: str) -> str:
        options = [choices.get(symbol, symbol) for symbol in shape]
        return "".join(own[int(chance.random() * len(own))] for own in options)

    for _ in range(_EXAMPLES_A_KIND):
        for shape in _SHAPES:
            *first, last = map(filled, shape.split("|"))
            yield [*(GoldToken(form, False) for form in first), GoldToken(last, True)]
    for turn in range(_EXAMPLES_A_KIND // 3):
        case = str.title if turn % 2 else str.lower
        forms = [f"{case(filled('W'))}.{extension}" for extension in _EXTENSIONS]
        forms += [f"{case(prefix)}-{filled('W')}" for prefix in _PREFIXES]
        for word in _ALSO_WORDS:
            yield [
                GoldToken(word, False),
                GoldToken(".", True),
                GoldToken(filled("W").title(), True),
            ]
        for parts in (tuple(one.split("|")) for one in _CONTRACTIONS):
            yield [GoldToken("".join(parts), True, parts)]
        yield from ([GoldToken(form, True)] for form in forms + _WHOLE)
