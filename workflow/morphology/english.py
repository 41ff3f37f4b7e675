"""English inflections that no rule gives, many of which EWT is too small to hold."""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import pairwise

from spacy_fastdep.formats.conllu.sentence import DEPREL, FORM, XPOS, Sentence
from spacy_fastdep.training.morphology.lemmas import TaggedText
from spacy_fastdep.training.morphology.words import GoldWord

# The base, the past tense and the past participle. A slash parts two forms.
VERBS = """
arise arose arisen, awake awoke awoken, bear bore borne/born, beat beat beaten,
befall befell befallen, beget begot begotten, begin began begun, behold beheld beheld,
bend bent bent, beseech besought besought, bid bid/bade bid/bidden, bind bound bound,
bite bit bitten, bleed bled bled, blow blew blown, break broke broken, breed bred bred,
bring brought brought, build built built, burn burnt burnt, buy bought bought,
catch caught caught, choose chose chosen, cling clung clung, creep crept crept, deal dealt dealt,
dig dug dug, dive dove dived, draw drew drawn, dream dreamt dreamt, drink drank drunk,
drive drove driven, dwell dwelt dwelt, eat ate eaten, fall fell fallen, feed fed fed,
feel felt felt, fight fought fought, find found found, flee fled fled, fling flung flung,
fly flew flown, forbid forbade forbidden, foresee foresaw foreseen, foretell foretold foretold,
forget forgot forgotten, forgive forgave forgiven, forgo forwent forgone, forsake forsook forsaken,
freeze froze frozen, grind ground ground, grow grew grown, hang hung hung, hear heard heard,
hew hewed hewn, hide hid hidden, hold held held, keep kept kept, kneel knelt knelt,
know knew known, lay laid laid, lead led led, lean leant leant, leap leapt leapt,
learn learnt learnt, leave left left, lend lent lent, lie lay lain, light lit lit, lose lost lost,
mean meant meant, meet met met, mow mowed mown, pay paid paid, plead pled pled,
prove proved proven, ride rode ridden, ring rang rung, rise rose risen, run ran run,
saw sawed sawn, see saw seen, seek sought sought, sell sold sold, send sent sent, sew sewed sewn,
shake shook shaken, shave shaved shaven, shear sheared shorn, shine shone shone, shoe shod shod,
shoot shot shot, show showed shown, shrink shrank shrunk, sing sang sung, sink sank sunk,
sit sat sat, slay slew slain, sleep slept slept, slide slid slid, sling slung slung,
slink slunk slunk, smell smelt smelt, smite smote smitten, sneak snuck snuck, sow sowed sown,
speak spoke spoken, speed sped sped, spell spelt spelt, spend spent spent, spill spilt spilt,
spin spun spun, spit spat spat, spoil spoilt spoilt, spring sprang sprung, stand stood stood,
steal stole stolen, stick stuck stuck, sting stung stung, stink stank stunk, strew strewed strewn,
stride strode stridden, strike struck struck/stricken, string strung strung, strive strove striven,
swear swore sworn, sweep swept swept, swell swelled swollen, swim swam swum, swing swung swung,
teach taught taught, tear tore torn, think thought thought, throw threw thrown,
tread trod trodden, wake woke woken, wear wore worn, weave wove woven, weep wept wept,
win won won, wind wound wound, wring wrung wrung, write wrote written, come came come,
do did done, give gave given, go went gone, make made made, take took taken, tell told told,
say said said, get got got/gotten
"""
# Each prefix makes a verb of each of these, which inflects alike.
PREFIXED = {
    "be": "come",
    "mis": "lay lead spell spend take hear understand",
    "out": "do grow run sell shine fight",
    "over": "come do draw eat feed grow hang hear lay pay ride run see sleep take throw write",
    "par": "take",
    "re": "bind build do draw grow hear make pay run sell send take tell think wind write",
    "un": "bind do freeze wind",
    "under": "go pay sell stand take write",
    "up": "hold",
    "with": "draw hold stand",
}
UNCHANGING_VERBS = """
bet broadcast burst cast cost cut forecast hit hurt let offset put quit read reset rid set shed
shut slit split spread thrust upset
"""
# The base, and its forms in -s, -ed and -ing.
ODD_SPELLINGS = """
die dies died dying, tie ties tied tying, lie lies lied lying, vie vies vied vying,
untie unties untied untying, belie belies belied belying, dye dyes dyed dyeing,
eye eyes eyed eyeing, singe singes singed singeing, ski skis skied skiing,
panic panics panicked panicking, mimic mimics mimicked mimicking, free frees freed freeing,
picnic picnics picnicked picnicking, traffic traffics trafficked trafficking,
quiz quizzes quizzed quizzing, echo echoes echoed echoing, veto vetoes vetoed vetoing
"""
# They double their last letter, and show the rule for each letter.
DOUBLING_VERBS = "rob stab nod pad hug jog propel trim hum scan grin hop flap stir blur pat rev"
DOUBLING_ADJECTIVES = "big sad mad red dim slim thin tan hot fat wet flat fit glib hip snug"
NOUNS = """
calf calves, dwarf dwarves, elf elves, half halves, hoof hooves, knife knives, leaf leaves,
life lives, loaf loaves, midwife midwives, scarf scarves, self selves, sheaf sheaves,
shelf shelves, thief thieves, wharf wharves, wife wives, wolf wolves, housewife housewives,
foot feet, goose geese, louse lice, mouse mice, ox oxen, tooth teeth, penny pence,
grandchild grandchildren, schoolchild schoolchildren, fisherman fishermen, gentleman gentlemen,
chairman chairmen, policeman policemen, horseman horsemen, businesswoman businesswomen,
alumnus alumni, bacillus bacilli, cactus cacti, focus foci, fungus fungi, locus loci,
nucleus nuclei, radius radii, stimulus stimuli, syllabus syllabi, terminus termini,
corpus corpora, genus genera, alga algae, antenna antennae, formula formulae, larva larvae,
nebula nebulae, pupa pupae, vertebra vertebrae, addendum addenda, bacterium bacteria,
curriculum curricula, erratum errata, memorandum memoranda, millennium millennia, ovum ova,
spectrum spectra, stratum strata, symposium symposia, maximum maxima, minimum minima,
automaton automata, criterion criteria, ganglion ganglia, mitochondrion mitochondria,
phenomenon phenomena, taxon taxa, appendix appendices, codex codices, cortex cortices,
helix helices, index indices, matrix matrices, vertex vertices, vortex vortices,
analysis analyses, crisis crises, diagnosis diagnoses, ellipsis ellipses, emphasis emphases,
hypothesis hypotheses, metastasis metastases, neurosis neuroses, oasis oases,
parenthesis parentheses, prognosis prognoses, synopsis synopses, synthesis syntheses,
thesis theses, stoma stomata, schema schemata, cherub cherubim, tableau tableaux, quiz quizzes,
hero heroes, potato potatoes, tomato tomatoes, volcano volcanoes, mosquito mosquitoes,
lens lenses, bus buses, gas gases, atlas atlases, bias biases, iris irises, virus viruses,
menu menus, guru gurus, emu emus, taxi taxis, ski skis, cookie cookies, pie pies, tie ties,
sheep sheep, deer deer, series series, species species, aircraft aircraft, offspring offspring
"""
# The plain form, the comparative and the superlative.
ADJECTIVES = (
    "far farther/further farthest/furthest, bad worse worst, good better best, old elder eldest"
)
ADVERBS = "far farther/further farthest/furthest, badly worse worst, well better best"
# Irregular forms that are also a singular noun, or the base of another verb.
HOMOGRAPHS = """
bit bound dove drunk felt ground left lit rose rung saw shot slew smelt spat spelt spoke stole
thought won wound sat given fed led met bent lent sung dug bore fell found lay antennae pence
"""
# A stem of one syllable with one vowel doubles its last letter, unless it has lost an "e".
_SILENT_E = re.compile(r"((?:s?qu|[^aeiou]+)[aeiouy][^aeiouwxy])(?:ed|ing)")


def listed_words() -> Iterator[GoldWord]:
    verbs = {row[0]: row for row in _rows(VERBS)}
    verbs["understand"] = ["under" + form for form in verbs["stand"]]
    prefixed = [
        ["/".join(prefix + one for one in forms.split("/")) for forms in verbs[base]]
        for prefix, bases in PREFIXED.items()
        for base in bases.split()
    ]
    unchanging = [[verb] * 3 for verb in UNCHANGING_VERBS.split()]
    for upos, tags, rows in [
        ("VERB", ["VB", "VBD", "VBN"], [*verbs.values(), *prefixed, *unchanging]),
        ("VERB", ["VB", "VBZ", "VBD", "VBG"], _rows(ODD_SPELLINGS)),
        ("VERB", ["VB", "VBD", "VBN", "VBG"], _doubled(DOUBLING_VERBS, "ed", "ed", "ing")),
        ("ADJ", ["JJ", "JJR", "JJS"], _doubled(DOUBLING_ADJECTIVES, "er", "est")),
        ("NOUN", ["NN", "NNS"], _rows(NOUNS)),
        ("ADJ", ["JJ", "JJR", "JJS"], _rows(ADJECTIVES)),
        ("ADV", ["RB", "RBR", "RBS"], _rows(ADVERBS)),
    ]:
        for row in rows:
            for xpos, forms in zip(tags, row, strict=True):
                yield from (GoldWord(one, (upos, xpos), row[0], None) for one in forms.split("/"))


def silent_e_words(text: TaggedText) -> Iterator[GoldWord]:
    """Such as "staring", where both "star" and "stare" are verbs."""
    verbs = {form for form, tag in text if tag[0] == "VERB"}
    for form, tag in text:
        is_inflected = tag in (("VERB", "VBD"), ("VERB", "VBN"), ("VERB", "VBG"))
        if is_inflected and (found := _SILENT_E.fullmatch(form)) and f"{found[1]}e" in verbs:
            yield GoldWord(form, tag, f"{found[1]}e", None)


def mistagged(listed: Iterable[GoldWord], treebank: Iterable[GoldWord]) -> Iterator[GoldWord]:
    """Irregular forms with the tags that a tagger gives them if it has never met them."""
    listed = list(listed)
    bases = {word.lemma for word in listed} | set(HOMOGRAPHS.split())
    taken = {(word.form, word.tag) for word in [*listed, *treebank]}
    for form, (upos, _), lemma, _ in listed:
        tags = [("VERB", xpos) for xpos in ("VB", "VBP", "VBD", "VBN")] * (upos == "VERB")
        if upos in ("NOUN", "VERB") and form not in bases and not form.endswith(("ing", "s")):
            for tag in [*tags, ("NOUN", "NN"), *[("ADJ", "JJ")] * (upos == "NOUN")]:
                yield from [GoldWord(form, tag, lemma, None)] * ((form, tag) not in taken)


def with_contractions(treebank: Iterable[Sentence]) -> Iterator[Sentence]:
    """With copies that shorten "has" and "is", as EWT does too seldom to teach which "'s" is."""
    for sentence in treebank:
        yield sentence
        for at, (before, row) in enumerate(pairwise(sentence.words), 1):
            is_auxiliary = row[FORM] in ("has", "is") and row[DEPREL].startswith("aux")
            if is_auxiliary and before[XPOS] in ("PRP", "WP", "WDT", "DT", "EX", "NNP"):
                (copy := deepcopy(sentence)).words[at][FORM] = "'s"
                yield copy


def _doubled(bases: str, *endings: str) -> list[list[str]]:
    return [[base, *(base + base[-1] + ending for ending in endings)] for base in bases.split()]


def _rows(table: str) -> list[list[str]]:
    return [row.split() for row in table.split(",")]
