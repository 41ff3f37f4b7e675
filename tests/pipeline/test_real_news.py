"""What the bundled models must get right in real text, though their treebanks have little of it."""

import pytest
from support.edge_cases import failures, pipeline, read_cases

from spacy_fastdep import pretrained
from spacy_fastdep.storage import model_files

# Model-labelled, in the format of the edge cases.
CASES = {
    "fr": [
        {
            "text": "« Le pont est fermé. » Les habitants attendent.",
            "sentences": ["« Le pont est fermé. »", "Les habitants attendent."],
        },
        {
            "text": "Ils vont, ils viennent, et on dirait que je pensais qu'il ait fui.",
            "lemmas": {
                "vont": "aller",
                "viennent": "venir",
                "dirait": "dire",
                "pensais": "penser",
                "ait": "avoir",
                "fui": "fuir",
            },
        },
        {
            "text": "Hier, Marie Durand a quitté Lyon pour rejoindre l'UNESCO.",
            "entities": [["Marie Durand", "PER"], ["Lyon", "LOC"], ["UNESCO", "ORG"]],
        },
    ],
    "pt": [
        {"text": "Ela nos contou.", "words": ["Ela", "nos", "contou"]},
        {
            "text": "Dar-te-ei a chave e vendê-la-emos.",
            "words": ["Darei", "te", "a", "chave", "e", "venderemos", "la"],
        },
        {
            "text": "Ontem, Maria Soares deixou Lisboa.",
            "entities": [["Maria Soares", "PER"], ["Lisboa", "LOC"]],
        },
    ],
    "ja": [
        {
            "text": "「もう帰ろう。」兄は立った。",
            "sentences": ["「もう帰ろう。」", "兄は立った。"],
            "lemmas": {"立っ": "立つ"},
        },
        {"text": "彼はフランスに住んでいる。", "entities": [["フランス", "LOC"]]},
    ],
    "de": [
        {
            "text": "Er kam am 3. Oktober ins Haus. Es war 1999. Dann ging er.",
            "sentences": ["Er kam am 3. Oktober ins Haus.", "Es war 1999.", "Dann ging er."],
            "words": ["an", "dem", "3.", "Oktober", "in", "das", "Haus"],
        },
        {
            "text": "Er sagte: „Das ist gut.“ Sie rief: »Ich weiß es nicht!« Dann ging sie.",
            "sentences": [
                "Er sagte: „Das ist gut.“",
                "Sie rief: »Ich weiß es nicht!«",
                "Dann ging sie.",
            ],
        },
        {
            "text": "Angela Merkel hält in Berlin, was sie den Zeugen versprach und wusste.",
            "lemmas": {"hält": "halten", "Zeugen": "Zeuge", "wusste": "wissen"},
            "entities": [["Angela Merkel", "PER"], ["Berlin", "LOC"]],
        },
        {
            "text": "Das Geld wurde bereitgestellt, und ein Arzt wurde hinzugezogen.",
            "lemmas": {"bereitgestellt": "bereitstellen", "hinzugezogen": "hinzuziehen"},
        },
    ],
    "es": [
        {
            "text": "¿Puedes dármelo? ¡Dámelo ya! Quiere olvidarse del informe.",
            "sentences": ["¿Puedes dármelo?", "¡Dámelo ya!", "Quiere olvidarse del informe."],
            "words": ["dar", "me", "lo", "?", "¡", "Da", "me", "lo", "ya"],
        },
        {
            "text": "Tengo la carta que pensé que Fernando Ruiz perdió en Madrid.",
            "lemmas": {"Tengo": "tener", "pensé": "pensar", "Fernando": "fernando"},
            "entities": [["Fernando Ruiz", "PER"], ["Madrid", "LOC"]],
        },
    ],
    "ru": [
        {
            "text": "«Поезд идет в Москву», — сказал А. С. Петров. Кто-то ждет из-за дождя.",
            "sentences": [
                "«Поезд идет в Москву», — сказал А. С. Петров.",
                "Кто-то ждет из-за дождя.",
            ],
            "words": ["Кто-то", "ждет", "из-за"],
            "lemmas": {"идет": "идти", "ждет": "ждать"},
        },
        {
            "text": "Решение вынесено, и он ушел, пытаясь улыбнуться.",
            "lemmas": {"вынесено": "вынести", "пытаясь": "пытаться"},
        },
    ],
    "zh": [
        {
            "text": "他说：“我们明天去北京。”她没有回答。",
            "sentences": ["他说：“我们明天去北京。”", "她没有回答。"],
            "words": ["去", "北京", "。", "”", "她"],
            "entities": [["北京", "LOC"]],
        }
    ],
    "it": [
        {
            "text": "«Voglio vederlo», disse il dott. Rossi. "
            "L’ora della festa è all’inizio di maggio.",
            "sentences": [
                "«Voglio vederlo», disse il dott. Rossi.",
                "L’ora della festa è all’inizio di maggio.",
            ],
            "words": ["L’", "ora", "di", "la", "festa"],
            "multiword": ["vederlo", "della", "all’"],
        }
    ],
    "nl": [
        {
            "text": "“De auto’s staan in Amsterdam.” Dat zei dr. Jansen gisteren.",
            "sentences": ["“De auto’s staan in Amsterdam.”", "Dat zei dr. Jansen gisteren."],
            "words": ["De", "auto’s", "staan"],
            "lemmas": {"zei": "zeggen"},
        },
        {
            "text": "Zij zeiden dat het leger zich heeft teruggetrokken.",
            "lemmas": {"zeiden": "zeggen", "teruggetrokken": "terugtrekken"},
        },
    ],
    "ko": [
        {
            "text": "그는 “내일 간다”고 말했다. 비가 왔다.",
            "sentences": ["그는 “내일 간다”고 말했다.", "비가 왔다."],
            "words": ["그는", "“", "내일", "간다", "”"],
        }
    ],
    "sv": [
        {
            "text": "”Vi åker till Stockholm.” Det gäller t.ex. EU:s regler.",
            "sentences": ["”Vi åker till Stockholm.”", "Det gäller t.ex. EU:s regler."],
            "words": ["t.ex.", "EU:s", "regler"],
            "lemmas": {"regler": "regel"},
        },
        {
            "text": "Matchen avbröts, och beslutet tillkännagavs.",
            "lemmas": {"avbröts": "avbryta", "tillkännagavs": "tillkännage"},
        },
    ],
    "tr": [
        {
            "text": "Prof. Dr. Kaya 19. yüzyılda İstanbul’da çalıştı. Eve gelmişti.",
            "sentences": ["Prof. Dr. Kaya 19. yüzyılda İstanbul’da çalıştı.", "Eve gelmişti."],
            "words": ["19.", "yüzyılda", "İstanbul’da", "çalıştı", ".", "Eve", "gelmiş", "ti"],
        }
    ],
    "id": [
        {
            "text": "“Rumahnya di Jakarta,” katanya. Dia hanya bertanya.",
            "sentences": ["“Rumahnya di Jakarta,” katanya.", "Dia hanya bertanya."],
            "words": ["kata", "nya", ".", "Dia", "hanya", "bertanya"],
        },
        {
            "text": "Ny. Sari menyarankan mereka memerangi korupsi.",
            "sentences": ["Ny. Sari menyarankan mereka memerangi korupsi."],
            "lemmas": {"menyarankan": "saran", "memerangi": "perang"},
        },
    ],
    "uk": [
        {
            "text": "«Сім’я живе в Києві», — сказала вона. Будь-який потяг підійде.",
            "sentences": ["«Сім’я живе в Києві», — сказала вона.", "Будь-який потяг підійде."],
            "words": ["«", "Сім’я", "живе"],
        },
        {"text": "Водій приїхав із США.", "lemmas": {"Водій": "водій", "США": "США"}},
    ],
    "da": [
        {
            "text": "»Vi kommer den 3. oktober.« Det gælder f.eks. EU's regler.",
            "sentences": ["»Vi kommer den 3. oktober.«", "Det gælder f.eks. EU's regler."],
            "words": ["den", "3.", "oktober"],
        }
    ],
    "ro": [
        {
            "text": "„S-a dus într-o zi să-l vadă.” Nimeni nu știa.",
            "sentences": ["„S-a dus într-o zi să-l vadă.”", "Nimeni nu știa."],
            "words": ["S-", "a", "dus", "într-", "o", "zi", "să", "-l"],
        }
    ],
    "fa": [
        {
            "text": "او گفت: «کتابش را می‌خوانم.» آیا به تهران رفتی؟",
            "sentences": ["او گفت: «کتابش را می‌خوانم.»", "آیا به تهران رفتی؟"],
            "words": ["کتاب", "ش", "را", "می‌خوانم"],
        },
        {
            "text": "کاپیتان گفت که نمی‌توانیم بازی را ببینیم.",
            "words": ["کاپیتان", "گفت"],
            "lemmas": {"نمی‌توانیم": "توانست", "ببینیم": "دید"},
        },
    ],
    "sl": [
        {
            "text": "»Pridemo 3. oktobra.« To je povedal dr. Novak.",
            "sentences": ["»Pridemo 3. oktobra.«", "To je povedal dr. Novak."],
            "words": ["Pridemo", "3.", "oktobra"],
        }
    ],
    "nb": [
        {
            "text": "«Vi kommer 17. mai.» Det gjelder f.eks. Oslo.",
            "sentences": ["«Vi kommer 17. mai.»", "Det gjelder f.eks. Oslo."],
            "words": ["kommer", "17.", "mai"],
        }
    ],
    "en_web_fast": [
        {"text": "Wed in May, she left.", "words": ["Wed", "in"], "lemmas": {"Wed": "wed"}},
        {"text": "We'd go, and I'm sure it's been hot.", "lemmas": {"'d": "would", "'s": "be"}},
    ],
}
CASES["en_ewt_fast"] = CASES["en_ewt_accurate"] = [
    {"text": "Its shares fell. He lets go.", "words": ["Its", "shares", "fell", ".", "He", "lets"]},
    {"text": "Plan b failed, and plan c did too.", "lemmas": {"b": "b", "c": "c"}},
    {
        "text": "**Back up your files first.** Then go.",
        "sentences": ["**Back up your files first.**", "Then go."],
    },
    {
        "text": "Maria Lopez said that Microsoft will open an office in Paris.",
        "entities": [["Maria Lopez", "PER"], ["Microsoft", "ORG"], ["Paris", "LOC"]],
    },
]


@pytest.mark.parametrize(
    ("model", "case"),
    [(model, case) for model, own in CASES.items() for case in own],
    ids=lambda one: one if isinstance(one, str) else ascii(one["text"][:20]),
)
def test_a_case(model, case):
    assert failures(model, case) == {}


@pytest.mark.parametrize(
    "case",
    [case for case in read_cases("languages.jsonl") if case["model"][:2] != "en"],
    ids=lambda case: ascii(case["text"][:20]),
)
def test_an_edge_case_outside_english(case):
    assert failures(case["model"], case) == {}


def test_nine_in_ten_of_the_edge_cases_of_all_languages():
    cases = read_cases("languages.jsonl")
    wrong = [case["text"] for case in cases if failures(case["model"], case)]
    assert len(wrong) <= len(cases) / 10, wrong


@pytest.mark.parametrize(("model", "n_wrong"), [("en_ewt_fast", 2), ("en_ewt_accurate", 1)])
def test_the_english_edge_cases(model, n_wrong):
    wrong = [case["text"] for case in read_cases("english.jsonl") if failures(model, case)]
    assert len(wrong) <= n_wrong, wrong


def test_a_title_and_its_name_are_one_chunk():
    assert [span.text for span in pipeline("fr")("M. Macron parle.").noun_chunks] == ["M. Macron"]


@pytest.mark.parametrize("model", pretrained.UNIVERSAL)
def test_the_languages_have_the_same_types_of_entity(model):
    inventory = model_files.read_folder(pretrained.folder(model)).inventory
    assert set(inventory.entity_types) == {"PER", "ORG", "LOC"}
