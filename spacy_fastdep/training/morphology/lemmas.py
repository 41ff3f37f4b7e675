"""Lemmas: edits by suffix, the lemmas that are known to exist, and words that break the rules."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from os.path import commonprefix

from ...runtime.morphology.model import (
    BY_UPOS,
    CASELESS,
    EXACT,
    LONGEST_SUFFIX,
    MAX_FORM,
    SCALE,
    SHAPE,
    Casing,
    Edit,
    Morphology,
    Table,
    shortened,
)
from ...runtime.morphology.readings import known_key
from .backoff import Backoff, Entries, Smoothing
from .words import GoldWord, Tag, keys_of, look_up

EDITS, CASINGS = Smoothing(0.004, 8, 0.05), Smoothing(0.03, 3, 0)
PARENT_WEIGHT, LOWER_CASE_SHARE = 4.0, 0.04
# An edit changes a word's start only if it then keeps this many more letters.
MIN_PREFIX_GAIN = 3
MIN_STEM = 2
# Names teach rules only under a tag that has more than this share of inflected ones.
INFLECTED_NAMES = 0.15
# Added to the log-probability of a lemma that the treebank has. A share of that is earned
# with any UPOS.
KNOWN_BONUS, ANY_UPOS_SHARE = 5.0, 0.4
# And of one that plain text has: this, and the next times the log of its count.
TEXT_BONUS, TEXT_SLOPE, MIN_TEXT_COUNT = 4.0, 0.5, 2
# An edit that only one word has is tried on words that share so many more letters with it.
LONE_EDIT_CONTEXT = 1
# And of a letter case that the treebank has, or that the text uses in more than this share.
CASING_BONUS, USUAL_SHARE = 2.5, 0.8
# A language's verbs inflect after their prefixes if so many of the known ones do.
MIN_INFIXED = 10

TaggedText = Mapping[tuple[str, Tag], int]  # the counts of its words
Lemmas = Mapping[tuple[str, Tag], Counter[str]]


def lemmas_by_type(words: Sequence[GoldWord]) -> Lemmas:
    found: dict[tuple[str, Tag], Counter[str]] = defaultdict(Counter)
    typos = Counter(word for word in words if word.is_typo)
    for word in words:
        # A slip that was made once may well be a word in its own right.
        is_wanted = word.lemma and typos[word] != 1
        if is_wanted and max(len(word.form.encode()), len(word.lemma.encode())) <= MAX_FORM:
            found[word.form, word.tag][word.lemma] += 1
    return found


def derive(form: str, lemma: str) -> tuple[Edit, Casing | None]:
    """The casing is None if the lemma keeps nothing of the form."""
    lower, target = form.lower(), lemma.lower()
    if (len(lower), len(target)) == (len(form), len(lemma)):
        start, own_start, size = 0, 0, len(commonprefix([lower, target]))
        if min(len(lower), len(target)) >= size + MIN_PREFIX_GAIN:
            match = SequenceMatcher(None, lower, target, False).find_longest_match()
            if match.size >= size + MIN_PREFIX_GAIN:
                start, own_start, size = match
        end, own_end = start + size, own_start + size
        edit = Edit(lower[:start], lemma[:own_start], lower[end:], lemma[own_end:])
        cased = lower, form, form.capitalize(), form.upper()
        for casing, word in zip(Casing, cased, strict=True):
            if size and word[start:end] == lemma[own_start:own_end]:
                return edit, casing
    return Edit("", "", lower, lemma), None


def with_rules(model: Morphology, words: Iterable[GoldWord]) -> Morphology:
    """Each word type counts once, as rare words are the best guide to unseen ones."""
    regular = [word for word in words if not word.is_typo and "Abbr=Yes" not in (word.feats or "")]
    lemmas, edits, casings = _without_odd_names(lemmas_by_type(regular)), Backoff(), Backoff()
    numbers, counted = {Edit("", "", "", ""): 0}, set()
    derived = [derive(form, own.most_common(1)[0][0]) for (form, _), own in lemmas.items()]
    uses = Counter(edit for edit, _ in derived)
    all_keys = keys_of(model, list(lemmas))
    for (form, _), (edit, casing), keys in zip(lemmas, derived, all_keys, strict=True):
        if casing is None or not keys[EXACT]:
            continue
        casings.link([(keys[SHAPE], 0)])
        casings.counts[keys[SHAPE]][casing] += 1
        # So that a known lemma in lower case always has a chance.
        casings.counts[keys[SHAPE]][Casing.LOWER] += LOWER_CASE_SHARE
        # Where a long ending gives way after one letter, the word is irregular.
        is_irregular = len(form) - len(edit.old_suffix) < min(len(edit.old_suffix), MIN_STEM)
        if keys[CASELESS] not in counted and not is_irregular:
            counted.add(keys[CASELESS])
            suffixes = [key for key in reversed(keys[LONGEST_SUFFIX:]) if key]
            edits.link((key, PARENT_WEIGHT) for key in suffixes)
            # A shorter suffix doesn't show that the edit fits.
            shortest = len(edit.old_suffix) + LONE_EDIT_CONTEXT * (uses[edit] == 1)
            if len(form) > shortest:
                # An ending that is longer than any key, as in Turkish, goes under the longest.
                shortest = min(shortest, len(suffixes) - 1)
            for key in suffixes[shortest:]:
                edits.counts[key][numbers.setdefault(edit, len(numbers))] += 1
    tables = {"edits": edits.entries(EDITS), "casings": casings.entries(CASINGS)}
    return _with_tables(model._replace(edits=list(numbers)), tables)


def _without_odd_names(lemmas: Lemmas) -> Lemmas:
    """Where names seldom inflect, a rule learned from those that do would mangle the others."""
    names = [(form, tag) for form, tag in lemmas if tag[0] == "PROPN"]
    odd = {one for one in names if lemmas[one].most_common(1)[0][0].lower() != one[0].lower()}
    n_names, n_odd = (Counter(tag for _, tag in own) for own in (names, odd))
    return {
        one: own
        for one, own in lemmas.items()
        if one not in odd or n_odd[one[1]] > INFLECTED_NAMES * n_names[one[1]]
    }


def has_infixes(lemmas: Lemmas) -> bool:
    """Whether verbs lose their start even after a prefix, as "gesagt" and "abgesagt" do."""
    verbs = {
        (form.lower(), lemma.lower())
        for (form, tag), own in lemmas.items()
        if tag[0] == "VERB"
        for lemma in own
    }
    edits = {verb: derive(*verb)[0] for verb in verbs}
    bases = {verb for verb, edit in edits.items() if edit.old_prefix and not edit.new_prefix}
    infixed = {
        form
        for form, lemma in verbs
        for at in range(MIN_STEM, len(commonprefix([form, lemma])) + 1)
        if (form[at:], lemma[at:]) in bases
    }
    return len(infixed) >= MIN_INFIXED


def with_known(
    model: Morphology, lemmas: Lemmas, text: TaggedText, others: Iterable[str] = ()
) -> Morphology:
    """From a treebank's `lemmas`, and from the words of `text` that are their own lemmas."""
    cased = {(one, tag[0]) for (_, tag), own in lemmas.items() for one in own}
    bonuses = {(lemma.lower(), upos): KNOWN_BONUS for lemma, upos in cased}
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (form, tag), lemma in zip(text, look_up(model, text)[0], strict=True):
        if lemma.lower() == form.lower():
            spellings[form.lower(), tag[0]][form] += text[form, tag]
    for (lower, upos), own in spellings.items():
        if (count := own.total()) >= MIN_TEXT_COUNT:
            bonus = max(bonuses.get((lower, upos), 0), TEXT_BONUS)
            bonuses[lower, upos] = bonus + TEXT_SLOPE * math.log(count)
            ((usual, uses),) = own.most_common(1)
            if usual != lower and uses >= USUAL_SHARE * count + 1:
                cased.add((usual, upos))
    upos_ids = {upos: number for number, upos in enumerate(model.upos)}
    known = model.tables["known"].entries()
    for level, found, share in [
        (CASELESS, {(lemma.lower(), ""): TEXT_BONUS for lemma in others}, ANY_UPOS_SHARE),
        (CASELESS, bonuses, ANY_UPOS_SHARE),
        (BY_UPOS, bonuses, 1 - ANY_UPOS_SHARE),
        (EXACT, dict.fromkeys(cased, CASING_BONUS), 1),
    ]:
        for (lemma, upos), bonus in found.items():
            key = shortened(known_key(lemma, level, upos_ids.get(upos, len(upos_ids))))
            known[key] = max(known.get(key, []), [(0, round(SCALE * share * bonus))])
    return _with_tables(model, {"known": known})


def with_exceptions(model: Morphology, lemmas: Lemmas) -> Morphology:
    """Lists the words that the model gets wrong, under the most general key that mends them."""
    types, numbers = list(lemmas), {edit: number for number, edit in enumerate(model.edits)}
    tables = {name: model.tables[name].entries() for name in ("edits", "casings")}
    all_keys, edits, casings = keys_of(model, types), tables["edits"], tables["casings"]
    for level in (BY_UPOS, CASELESS, EXACT):
        groups = defaultdict(list)
        for one, keys, found in zip(types, all_keys, look_up(model, types)[0], strict=True):
            groups[keys[level]].append((one, found))
        groups.pop(0, None)
        for key, members in groups.items():
            wanted = sum((lemmas[one] for one, _ in members), Counter()).most_common(1)[0][0]
            edit, casing = derive(members[0][0][0], wanted)
            if level == EXACT:
                is_wrong = members[0][1] != wanted
            else:
                is_wrong = any(found.lower() != wanted.lower() for _, found in members)
            if is_wrong:
                edits[shortened(key)] = [(numbers.setdefault(edit, len(numbers)), 0)]
            if is_wrong and level == EXACT:
                casings[shortened(key)] = [(casing or Casing.LOWER, 0)]
        model = _with_tables(model._replace(edits=list(numbers)), tables)
    return model


def _with_tables(model: Morphology, tables: Mapping[str, Entries]) -> Morphology:
    return model._replace(tables={**model.tables, **{n: Table.of(e) for n, e in tables.items()}})
