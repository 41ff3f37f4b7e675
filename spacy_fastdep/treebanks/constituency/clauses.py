"""Marks subjects, conjunctions and the like, for the rule tables to name."""

from .guessed_tags import guess_function_tags
from .marks import ADVERBIAL_TAGS
from .patterns import Pattern
from .phrase_parts import CLAUSES, NOMINAL, is_time, main_verb_phrase, noun_of, verb_of
from .tree import Node
from .verbs import NOMINAL_PREDICATE, mark_complements, mark_verbs

_SEPARATORS = {",": "AFTER_COMMA", ":": "AFTER_COLON", "-LRB-": "SET_OFF"}
_ASIDE = Pattern("+punct,PRN|EDITED|META|INTJ")
_CLAUSAL_SUBJECT = Pattern("S|SBAR!ADVERBIAL!TPC")
_REPORTABLE = Pattern("S|SQ|SINV|SBARQ!SBJ!ADVERBIAL")
_EXTRAPOSABLE = Pattern("S|SBAR!ADVERBIAL!SET_OFF!subordinated!when")


def mark_clauses(root: Node, *, has_function_tags: bool) -> None:
    phrases = root.phrases()
    for phrase in phrases:
        _mark_layout(phrase)
        if phrase.category == "SBAR":
            _mark_conjunction(phrase)
    for phrase in phrases:
        if phrase.category in CLAUSES:
            _mark_subject(phrase)
            _mark_small_clause(phrase)
            _mark_quotation(phrase)
        if phrase.category in (*CLAUSES, "VP"):
            phrase.marks.add("clause")
            mark_verbs(phrase)
            if not has_function_tags:
                guess_function_tags(phrase)
            mark_complements(phrase)
    for phrase in phrases:
        if phrase.category in CLAUSES:
            _mark_extraposition(phrase)


def _mark_layout(phrase: Node) -> None:
    """What the phrase's own label and its children's order show."""
    separators: set[str] = set()
    for child in phrase.children:
        if "slash" in child.marks or child.category in _SEPARATORS:
            separators |= {"SET_OFF", _SEPARATORS.get(child.category, "SET_OFF")}
        elif separators and "punct" not in child.marks:
            child.marks |= separators
            separators = set()
    if phrase.marks & ADVERBIAL_TAGS:
        phrase.marks.add("ADVERBIAL")
    if phrase.child("HYPH"):
        phrase.marks.add("hyphenated")
    if phrase.children[-1].category == "POS":
        phrase.marks.add("possessive")
    if phrase.category == "PRN" and len(phrase.children) > 2:
        first, content, *_, last = phrase.children
        phrase.marks |= content.marks & {"TMP"}
        for edge in (first, last) if "punct" in first.marks & last.marks else ():
            edge.marks.add("ENCLOSES")
    if phrase.category == "PP":
        phrase.marks.add("preposition")
        if phrase.child_marked("LGS"):
            phrase.marks.add("LGS")


def _mark_conjunction(clause: Node) -> None:
    if conjunction := clause.child("IN", "DT"):
        clause.marks.add("that" if "complementizer" in conjunction.marks else "subordinated")
    elif (adverb := clause.child("WHADVP")) and adverb.child_marked("when"):
        clause.marks.add("when")


def _mark_subject(clause: Node) -> None:
    if subject := clause.child_marked("SBJ") or _likely_subject(clause):
        subject.marks.add("SBJ")
        clause.marks.add("subject")
        if subject.child("EX"):
            subject.marks.add("EXPLETIVE")
            clause.marks.add("existential")


def _likely_subject(clause: Node) -> Node | None:
    children = clause.children
    verb = clause.child("VP") or verb_of(clause)
    nominals = [child for child in children if NOMINAL.matches(child) and "PRD" not in child.marks]
    if clause.category != "S":
        return nominals[0] if nominals and verb else None
    if not verb:
        return nominals[0] if nominals and nominals[0] is not children[-1] else None
    before = children[: children.index(verb)]
    if nearest := [child for child in reversed(before) if NOMINAL.matches(child)]:
        return next((child for child in nearest if not is_time(child)), nearest[0])
    last = next((child for child in reversed(before) if child.category != "ADVP"), None)
    return last if last and _CLAUSAL_SUBJECT.matches(last) else None


def _mark_small_clause(clause: Node) -> None:
    if clause.child("VP", "CC", *CLAUSES) or verb_of(clause):
        return
    clause.marks.add("SMALL")
    parts = [child for child in clause.children if not _ASIDE.matches(child)]
    if parts and "SBJ" not in parts[-1].marks and not clause.child_marked("PRD"):
        parts[-1].marks.add("PRD")


def _mark_quotation(clause: Node) -> None:
    verb = verb_of(main_verb_phrase(clause))
    if verb and ("saying" in verb.marks or clause.category == "SINV"):
        for child in filter(_REPORTABLE.matches, clause.children):
            child.marks.add("QUOTED")


def _mark_extraposition(clause: Node) -> None:
    """Finds the clause of "it is clear that…" where no trace points to it."""
    subject = clause.child_marked("SBJ")
    if not subject or "it" not in noun_of(subject).marks:
        return
    phrase = main_verb_phrase(clause)
    predicate, last = phrase.child_marked("PRD"), phrase.child("S", "SBAR")
    if predicate and last and NOMINAL_PREDICATE.matches(predicate) and _EXTRAPOSABLE.matches(last):
        subject.marks.add("EXPLETIVE")
        last.marks.add("EXTRAPOSED")
