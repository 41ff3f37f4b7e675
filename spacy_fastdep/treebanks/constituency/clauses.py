"""Finds the parts of clauses, supplying the function tags that a tree lacks."""

from .patterns import Pattern
from .tree import Node

CLAUSES = ("S", "SQ", "SINV")
ADVERBIAL_TAGS = {"ADV", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP", "VOC"}
_FINITE = Pattern("VBD|VBP|VBZ|MD|BES|HVS")
_AUXILIARY = Pattern("MD|TO,+be,+have,+do")
_NOMINAL = Pattern("NP|NX|NML!ADVERBIAL")
_PREDICATE = Pattern("NP|ADJP|UCP|NX!ADVERBIAL!SBJ")
_OTHER_PREDICATE = Pattern("PP!PRP,SBAR|S|SBARQ!ADVERBIAL")
_ASIDE = Pattern("+punct,PRN|EDITED|META|INTJ")


def mark_clauses(root: Node, *, has_function_tags: bool) -> None:
    phrases = root.phrases()
    for phrase in phrases:
        if phrase.marks & ADVERBIAL_TAGS:
            phrase.marks.add("ADVERBIAL")
    for phrase in phrases:
        _mark_neighbours(phrase)
        if phrase.category in CLAUSES:
            _mark_subject(phrase)
        if phrase.category in (*CLAUSES, "VP"):
            phrase.marks.add("clause")
            _mark_verbs(phrase)
            _mark_complements(phrase)
        elif phrase.category == "SBAR":
            _mark_conjunction(phrase)
        elif phrase.category == "PP":
            phrase.marks.add("preposition")
            if "LGS" in phrase.marks or phrase.child_marked("LGS"):
                phrase.marks.add("AGENT")
        if phrase.category == "VP" and not has_function_tags:
            _mark_agent(phrase)


def verb_of(phrase: Node) -> Node | None:
    """The phrase's own verb, and not that of a verb phrase inside it."""
    return next((child for child in phrase.children if child.word and "verb" in child.marks), None)


def noun_of(phrase: Node) -> Node:
    """Near enough the head word of a noun phrase, before heads are known."""
    while phrase.children:
        nouns = [child for child in phrase.children if "noun" in child.marks]
        phrase = nouns[-1] if nouns else phrase.children[0]
    return phrase


def objects_of(phrase: Node) -> list[Node]:
    return [
        child
        for child in phrase.children
        if _NOMINAL.matches(child) and not child.marks & {"SBJ", "AFTER_COMMA", "AFTER_COLON"}
        if "PRD" in child.marks or "time" not in noun_of(child).marks
    ]


def _mark_neighbours(phrase: Node) -> None:
    separator = ""
    for child in phrase.children:
        if child.category in (",", ":"):
            separator = "AFTER_COMMA" if child.category == "," else "AFTER_COLON"
        elif separator and "punct" not in child.marks:
            child.marks.add(separator)
            separator = ""
    if phrase.child("HYPH"):
        phrase.marks.add("hyphenated")
    if phrase.children[-1].category == "POS":
        phrase.marks.add("possessive")


def _mark_subject(clause: Node) -> None:
    subject = clause.child_marked("SBJ") or _likely_subject(clause)
    verb_phrase = clause.child("VP")
    if subject:
        subject.marks.add("SBJ")
        clause.marks.add("subject")
        if subject.child("EX"):
            subject.marks.add("EXPLETIVE")
            clause.marks.add("existential")
    if not verb_phrase and not verb_of(clause) and not clause.child(*CLAUSES, "CC"):
        predicates = [child for child in clause.children if not _ASIDE.matches(child)]
        if predicates and predicates[-1] is not subject and not clause.child_marked("PRD"):
            predicates[-1].marks.add("PRD")
        clause.marks.add("SMALL")
    verb = verb_phrase and verb_of(verb_phrase)
    if verb_phrase and verb and ("saying" in verb.marks or clause.category == "SINV"):
        for child in clause.children:
            if child.category in (*CLAUSES, "SBARQ") and not child.marks & {"SBJ", "ADVERBIAL"}:
                child.marks.add("QUOTED")


def _likely_subject(clause: Node) -> Node | None:
    children = clause.children
    verb = clause.child("VP") or verb_of(clause)
    before = children[: children.index(verb)] if verb else children[:-1]
    nominals = [child for child in children if _NOMINAL.matches(child) and "PRD" not in child.marks]
    if clause.category != "S":
        return nominals[0] if nominals and (verb_of(clause) or clause.child("VP")) else None
    if not verb:
        return nominals[0] if nominals and nominals[0] is not children[-1] else None
    nearest = [child for child in reversed(before) if _NOMINAL.matches(child)]
    timeless = (child for child in nearest if "time" not in noun_of(child).marks)
    if nearest:
        return next(timeless, nearest[0])
    last = next((child for child in reversed(before) if child.category != "ADVP"), None)
    return (
        last if last and last.category in ("S", "SBAR") and not last.marks & _NOT_SUBJECT else None
    )


_NOT_SUBJECT = {"ADVERBIAL", "TPC"}


def _mark_verbs(phrase: Node) -> None:
    verb_phrases = [child for child in phrase.children if child.category == "VP"]
    if "existential" in phrase.marks:
        for child in verb_phrases:
            child.marks.add("existential")
    if phrase.child("TO"):
        phrase.marks.add("infinitive")
    if not (verb := verb_of(phrase)):
        if not verb_phrases and phrase.child_marked("GAP"):
            phrase.marks.add("GAPPED")
        for child in verb_phrases if "PERFECT" in phrase.marks else []:
            child.marks.add("PERFECT")
        return
    if _FINITE.matches(verb):
        phrase.marks.add("finite")
    if not verb_phrases:
        return
    main = verb_phrases[0]
    while not verb_of(main) and (inner := main.child("VP")):
        main = inner
    main_verb = verb_of(main)
    is_participle = main_verb is not None and main_verb.category in ("VBN", "VBD")
    if is_participle and verb.marks & {"be", "get"} and not _is_has(verb, main):
        verb.marks |= {"AUXILIARY", "PASSIVE_AUXILIARY"}
        phrase.marks.add("passive")
    elif is_participle:
        verb_phrases[0].marks.add("PERFECT")
    for child in phrase.children:
        if child.word and _AUXILIARY.matches(child):
            child.marks.add("AUXILIARY")


def _is_has(verb: Node, main: Node) -> bool:
    """Whether this is the 's of "it's been" or "she's got it"."""
    participle = verb_of(main)
    if verb.word[1:].lower() != "s" or verb.word.lower() == "is" or not participle:
        return False
    return bool(participle.marks & {"be", "get"} or objects_of(main))


def _mark_complements(phrase: Node) -> None:
    if not (verb := verb_of(phrase)) or "AUXILIARY" in verb.marks:
        return
    objects = objects_of(phrase)
    if verb.marks & {"be", "linking"}:
        predicate = phrase.child_marked("PRD") or _likely_predicate(phrase, verb)
        if predicate:
            predicate.marks.add("PRD")
            if "be" in verb.marks and "existential" not in phrase.marks:
                verb.marks.add("COPULA")
                phrase.marks.add("copular")
                if predicate.category in ("S", "SBAR", "SBARQ"):
                    phrase.marks.add("outer")
    elif len(objects) > 1 and "naming" in verb.marks:
        objects[1].marks.add("PRD")
    elif len(objects) > 1 and "PRD" not in objects[1].marks:
        objects[0].marks.add("INDIRECT")


def _likely_predicate(phrase: Node, verb: Node) -> Node | None:
    after = phrase.children[phrase.children.index(verb) + 1 :]
    options = [child for child in after if _PREDICATE.matches(child)]
    if "be" in verb.marks and "existential" not in phrase.marks:
        options += [child for child in after if _OTHER_PREDICATE.matches(child)]
        options += [child for child in reversed(after) if child.category == "ADVP"]
    return options[0] if options else None


def _mark_conjunction(clause: Node) -> None:
    conjunction = clause.child("IN", "DT")
    if conjunction and "complementizer" in conjunction.marks:
        clause.marks.add("that")
    elif conjunction:
        clause.marks.add("subordinated")


def _mark_agent(phrase: Node) -> None:
    verb = verb_of(phrase)
    if verb and verb.category == "VBN" and "PERFECT" not in phrase.marks:
        for child in phrase.children:
            if child.category == "PP" and "by" in child.children[0].marks and child.child("NP"):
                child.marks.add("AGENT")
