"""Marks auxiliaries, passives, copulas and the complements of verbs."""

from .patterns import Pattern
from .phrase_parts import objects_of, verb_of
from .tree import Node

FINITE_VERB = Pattern("VBD|VBP|VBZ|MD|BES|HVS")
NOMINAL_PREDICATE = Pattern("NP|ADJP|UCP|NX!ADVERBIAL!SBJ")
_OTHER_PREDICATE = Pattern("PP!PRP!SET_OFF,SBAR|S|SBARQ!ADVERBIAL")
_AUXILIARY = Pattern("MD|TO,+be,+have,+do")


def mark_verbs(phrase: Node) -> None:
    """Call it on a phrase before the phrases inside it."""
    verb = verb_of(phrase)
    verb_phrases = [child for child in phrase.children if child.category == "VP"]
    for child in verb_phrases:
        child.marks |= phrase.marks & ({"existential"} if verb else {"existential", "PERFECT"})
    if phrase.child("TO"):
        phrase.marks.add("infinitive")
    if verb and FINITE_VERB.matches(verb):
        phrase.marks.add("finite")
    if verb and verb_phrases:
        _mark_auxiliaries(phrase, verb, verb_phrases[0])
    elif not verb and not verb_phrases and phrase.child_marked("GAP"):
        phrase.marks.add("GAPPED")


def _mark_auxiliaries(phrase: Node, verb: Node, complement: Node) -> None:
    for child in phrase.children:
        if child.word and _AUXILIARY.matches(child):
            child.marks.add("AUXILIARY")
    main = complement
    while not verb_of(main) and (conjunct := main.child("VP")):
        main = conjunct
    participle = verb_of(main)
    if not participle or participle.category not in ("VBN", "VBD"):  # VBD is a common slip
        return
    # The 's of "it's been" and "she's sold it" is "has".
    is_has = verb.word in ("'s", "’s") and (participle.marks & {"be", "get"} or objects_of(main))
    if verb.marks & {"be", "get"} and not is_has:
        verb.marks |= {"AUXILIARY", "PASSIVE_AUXILIARY"}
        phrase.marks.add("passive")
    else:
        complement.marks.add("PERFECT")


def mark_complements(phrase: Node) -> None:
    if not (verb := verb_of(phrase)) or "AUXILIARY" in verb.marks:
        return
    objects = objects_of(phrase)
    if verb.marks & {"be", "linking"}:
        _mark_predicate(phrase, verb)
    elif len(objects) > 1 and "naming" in verb.marks:
        objects[1].marks.add("PRD")
    elif len(objects) > 1 and "PRD" not in objects[1].marks:
        objects[0].marks.add("INDIRECT")
    elif objects and "telling" in verb.marks and phrase.child("S", "SBAR"):
        objects[0].marks.add("ADDRESSEE")
    if "asking" in verb.marks and (clause := phrase.child("SBAR")) and _is_question(clause):
        clause.marks -= {"subordinated", "when"}


def _is_question(clause: Node) -> bool:
    has_question_word = "when" in clause.marks or clause.child_marked("if") is not None
    return has_question_word and not clause.marks & {"ADVERBIAL", "SET_OFF"}


def _mark_predicate(phrase: Node, verb: Node) -> None:
    is_copula = "be" in verb.marks and "existential" not in phrase.marks
    after = phrase.children[phrase.children.index(verb) + 1 :]
    options = [child for child in phrase.children if "PRD" in child.marks]
    options += filter(NOMINAL_PREDICATE.matches, after)
    if is_copula:
        options += filter(_OTHER_PREDICATE.matches, after)
        options += [child for child in reversed(after) if child.category == "ADVP"]
    if not options:
        return
    options[0].marks.add("PRD")
    if is_copula:
        verb.marks.add("COPULA")
        phrase.marks.add("copular")
        if options[0].category in ("S", "SBAR", "SBARQ"):
            phrase.marks.add("outer")
