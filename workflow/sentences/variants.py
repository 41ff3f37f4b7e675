"""Rewrites of marked text that bring in rare kinds of sentence, with their right answers."""

import re
from collections.abc import Callable, Sequence
from random import Random

from . import english
from .rules import START

# Before the stop of a sentence that has another after it, or that ends its paragraph.
_AT_END = rf"(?=\. +{START}|\.$)"
_AFTER_CLAUSE = r"(?<=[a-z\d\"”)][.,])(?= |$)(?! [a-z]+\.)"
_NAME = r"[A-Z][a-z]{2,}"
_QUOTES = ['""', '""', "“”", "“”", "''", "‘’"]
_EMOTICONS = [":)", ":)", ":-)", ";)", ":(", ":D", ":P", "🙂", "👍"]
_PRONOUNS = ["he", "she", "he", "she", "I", "they", "we", "someone"]
_SPEECH_PHRASES = ["wanted to know", "went on", "called out", "put in", "cut in", "kept asking"] * 2
_SMALL_WORDS = frozenset(word.lower() for word in english.STARTERS) | {"of", "or", "was", "were"}


class Variants:
    """The names, nouns, questions and phrases that it adds are drawn from `paragraphs`."""

    def __init__(self, paragraphs: Sequence[str], random: Random) -> None:
        self.random, text = random, "\n".join(paragraphs)
        self.names = re.findall(rf"(?<=[a-z,] ){_NAME}(?= [a-z]+ed\b)", text)
        self.nouns = re.findall(r"(?<= the )[a-z]{3,}(?= who | [a-z]+ed\b)", text)
        self.calls = re.findall(rf"{START}([A-Z][\w ,'’]{{1,60}}[?!])(?=\s)", text)
        self.phrases = re.findall(r"(?:the |[,.] )((?:[A-Za-z]+ ){0,5}[A-Za-z]{3,})(?=[,.])", text)

    def edited(self, text: str) -> str:
        text = self._with_abbreviations(text)
        text = self._sometimes(0.03, rf"(?<=\. ){START}|^{START}", self._speech, text)
        if self.random.random() < 0.08:
            text = self._sometimes(0.6, _AFTER_CLAUSE, self._citation, text)
        if self.random.random() < 0.15:
            text = START + self._heading() + self.random.choice(["\n", "\n", "\n\n"]) + text
        return text

    def informal(self, text: str) -> str:
        draw = self.random.random()
        if draw < 0.12:
            text = self._sometimes(0.5, rf"(?<=[a-z]{{2}})\.(?= +{START}|$)", lambda: "", text)
        elif draw < 0.2:
            text = self._sometimes(0.4, rf"(?<=[a-z]{{2}})[.!](?= +{START}|$)", self._smile, text)
        return text.lower() if self.random.random() < 0.12 else text

    def _sometimes(self, rate: float, pattern: str, make: Callable[[], str], text: str) -> str:
        return re.sub(pattern, lambda old: make() if self.random.random() < rate else old[0], text)

    def _with_abbreviations(self, text: str) -> str:
        choice, number = self.random.choice, self._number

        def short(words: list[str], form: str = "{}.") -> Callable[[], str]:
            return lambda: form.format(choice(words))

        def reference() -> str:
            word = choice(["Fig", "Fig", "No"] * 4 + english.REFERENCES + english.QUANTIFIERS)
            return f"{choice([word, word, word.lower()])}. {number()}"

        def ending() -> str:
            return choice(
                [
                    ", etc",
                    f" in the {choice(english.INITIALISMS)}",
                    f" at {number()} {choice(english.UNITS[:2])}",
                    f" by {number()} {choice(english.UNITS)}",
                    f" at {choice(self.names)} {choice(english.NAME_ENDINGS)}",
                    f" of {choice(self.names)} et al",
                    f" in {reference()}",
                    f" in {choice(self.nouns)} {choice('ABCDX')}",
                ]
            )

        def aside() -> str:
            name, link = choice(self.names), choice(english.LINKS)
            return choice(
                [
                    f" in {reference()}",
                    f" {reference()}",
                    f" ({choice(['', 'see '])}{reference()})",
                    f" {choice(english.LINKS + english.QUANTIFIERS)}. {choice(self.phrases)}",
                    f" of {name} et al. {choice(['(2014)', '(1998)', '[4]', '2009'])}",
                    f" ({link}. {choice([name, 'the ' + choice(self.nouns)])})",
                    f", {link}. {name}",
                    f" on {choice(english.MONTHS)}. {number()}",
                    f" at {name} {choice(english.NAME_ENDINGS)}.",
                    f" at {number()} {choice(english.UNITS)}.",
                    f" of the {choice(english.INITIALISMS)}. {name}",
                ]
            )

        def subject() -> str:
            authors = f"{choice(self.names)} et al.{choice([' (2014)', ' (1998)', ' [4]', ''])}"
            return choice(
                [
                    authors,
                    reference().capitalize(),
                    f"{choice(english.TITLES)}. {choice(self.names)}",
                ]
            )

        title, initial = short(english.TITLES, "{}. "), short([*"ABCDEFGHJKLMNPRSTW"], "{}. ")
        country = short(english.INITIALISMS)
        for rate, pattern, make in [
            (0.02, rf"(?<=[a-z]{{3}}){_AT_END}", ending),
            (0.03, r"(?<=[a-z]{3})(?= (?:and|that|in|for|was|is|with) )", aside),
            (0.15, rf"(?<={START})(?:He|She|They|This|It)(?= [a-z]+(?:ed|s) )", subject),
            (0.1, rf"(?<=[a-z,] )(?<!the )(?={_NAME} (?:{_NAME} )?[a-z])", title),
            (0.03, rf"(?<=[a-z] )(?={_NAME},? [a-z])", initial),
            (0.5, r"\b(?:Figure|Table|Section|Chapter|page) \d+", reference),
            (0.3, r"(?<=the )(?:United States|American|British|federal)(?= )", country),
        ]:
            text = self._sometimes(rate, pattern, make, text)
        return text

    def _number(self) -> str:
        return self.random.choice(
            ["3", "3", "3", "12", "12", "250", "1450", "2a", "4B", "S1", "2.1"]
        )

    def _speech(self) -> str:
        """A quoted question or cry, before the next sentence. Most have a speech tag."""
        choice = self.random.choice
        (opener, closer), verb = choice(_QUOTES), choice(english.SPEECH_VERBS + _SPEECH_PHRASES)
        name = choice(self.names)
        named = choice(
            [name, name, name, f"the {choice(self.nouns)}", f"{choice(self.names)} {name}"]
        )
        rest = choice(
            ["", "", "", "", " again", " softly", " at last", ", smiling", " from the door"]
        )
        speaker = choice(
            [named, named, choice(_PRONOUNS), f"{choice(['Mr', 'Mrs', 'Dr'])}. {name}"]
        )
        tag = choice([f" {speaker} {verb}{rest}."] * 3 + [f" {verb} {named}{rest}.", ""])
        return f"{START}{opener}{choice(self.calls)}{closer}{tag} {START}"

    def _smile(self) -> str:
        return f"{self.random.choice(['', '.', '!'])} {self.random.choice(_EMOTICONS)}"

    def _citation(self) -> str:
        """Wikipedia's marks belong to the sentence before them."""
        space, choice = self.random.choice(["", " "]), self.random.choice
        return "".join(f"{space}[{choice([3, 12])}]" for _ in range(choice([1, 1, 2, 2, 3])))

    def _heading(self) -> str:
        choice = self.random.choice
        lead = choice([""] * 12 + ["about the ", "how to ", "what is ", "our ", "why ", "the "])
        first, *words = (lead + choice(self.phrases)).split()
        titled = [word if word in _SMALL_WORDS else word.capitalize() for word in words]
        heading = " ".join([first.capitalize(), *choice([words, titled])])
        label = choice([""] * 8 + ["2. ", "2 ", "3.1 ", "3.1. ", "Chapter 4: ", "# "])
        return label + choice([heading] * 4 + [heading.upper()])
