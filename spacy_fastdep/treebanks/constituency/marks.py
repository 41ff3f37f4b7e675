"""Every mark that a rule may name, apart from the word classes of `lexicon.py`."""

from .lexicon import WORD_CLASSES

FUNCTION_TAGS = """
    ADV BNF CLF CLR DIR DTV ETC EXT FRM HLN IMP LGS LOC MNR NOM PRD PRP PUT SBJ SEZ TMP TPC TTL
    UNF VOC
"""
ADVERBIAL_TAGS = {"ADV", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP", "VOC"}

# These stay on their node.
NOTES = {
    "ADDRESSEE": 'the object of a verb like "tell" that also has a clause',
    "ADVERBIAL": "has a function tag of an adjunct, such as TMP or LOC",
    "AFTER_COLON": "follows a colon, a semicolon or a dash",
    "AFTER_COMMA": "follows a comma",
    "AUXILIARY": "a verb that serves the verb phrase beside it",
    "COPULA": "a form of be with a predicate",
    "ENCLOSES": "one of the two punctuation marks around a parenthetical",
    "EXPLETIVE": "a subject that stands in for a later phrase",
    "EXTRAPOSED": "the clause that an expletive it stands for",
    "GAP": "a remnant of gapping (NP=1)",
    "GAPPED": "a clause or verb phrase that has remnants and no verb",
    "INDIRECT": "the first of two objects",
    "PASSIVE_AUXILIARY": "be or get before a passive participle",
    "PERFECT": "a verb phrase under perfect have",
    "QUOTED": "a clause that a verb of saying reports",
    "SET_OFF": "follows a comma, a colon, a dash, a slash or an opening bracket",
    "SMALL": "a clause with a predicate and no verb",
    "WH": "a fronted wh-phrase",
}

# These pass from a head to its phrase.
INHERITED_NOTES = {
    "clause": "a clause or a verb phrase",
    "coordinated": "has conjuncts",
    "copular": "has a copula",
    "existential": 'has the subject "there"',
    "finite": "has a tensed verb or a modal",
    "hyphenated": "has a hyphen among its children",
    "infinitive": 'has the marker "to"',
    "outer": "has a copula whose predicate is a clause",
    "passive": "has a passive auxiliary",
    "possessive": "ends in 's",
    "preposition": "a prepositional phrase",
    "subject": "has a subject that is spelled out",
    "subordinated": 'opens with a conjunction that makes it an adjunct, such as "because"',
    "that": 'opens with "that", "whether" or "for"',
    "wh": "opens with a wh-phrase, which may be silent",
}

KNOWN_MARKS = {*FUNCTION_TAGS.split(), *NOTES, *INHERITED_NOTES, *WORD_CLASSES}
