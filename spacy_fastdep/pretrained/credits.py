"""The bundled models' licences and sources, as a pipeline's meta gives them."""

from typing import Any, NamedTuple


class Credits(NamedTuple):
    license: str  # an SPDX identifier
    sources: list[dict[str, str]]  # the model itself comes first

    @classmethod
    def from_json(cls, saved: Any) -> "Credits":
        match saved:
            case {"license": str(license), "sources": [_, *_] as sources} if all(
                isinstance(source, dict) for source in sources
            ):
                return cls(license, list(sources))
        raise ValueError("its credits lack a licence or a list of sources")


def _source(name: str, url: str, license: str, author: str) -> dict[str, str]:
    return {"name": name, "url": url, "license": license, "author": author}


def _treebank(name: str, release: str, license: str, author: str) -> dict[str, str]:
    url = f"https://github.com/UniversalDependencies/UD_{name.replace(' ', '-')}"
    return _source(f"UD {name} {release}", url, license, author)


_BY_SA, _LGPL = "CC-BY-SA-4.0", "LGPLLR"
_EWT = _treebank(
    "English EWT",
    "r2.16",
    _BY_SA,
    "Natalia Silveira, Timothy Dozat, Marie-Catherine de Marneffe, Samuel Bowman, Miriam Connor, "
    "John Bauer, Christopher Manning and others",
)
_GUM = _source(
    "GUM",
    "https://github.com/amir-zeldes/gum",
    "CC-BY-4.0",
    "Amir Zeldes and the students of Georgetown University",
)
_WEB_TRF = _source("en_core_web_trf 3.8.0", "https://spacy.io/models/en", "MIT", "Explosion")
_LOOKUPS = _source(
    "spacy-lookups-data", "https://github.com/explosion/spacy-lookups-data", "MIT", "Explosion"
)
_SEQUOIA = _treebank(
    "French Sequoia", "r2.16", _LGPL, "Marie Candito, Djamé Seddah, Guy Perrier and Bruno Guillaume"
)
_BOSQUE = _treebank(
    "Portuguese Bosque",
    "r2.16",
    _BY_SA,
    "Alexandre Rademaker, Cláudia Freitas, Elvis de Souza, Eckhard Bick and others",
)
_UNER = _source(
    "Universal NER", "https://www.universalner.org", _BY_SA, "Stephen Mayhew and others"
)
_GSD = _treebank(
    "Japanese GSD",
    "r2.9",
    _BY_SA,
    "Mai Omura, Yusuke Miyao, Hiroshi Kanayama, Hiroshi Matsuda, Masayuki Asahara and others",
)
_GERMAN = _treebank(
    "German GSD",
    "r2.16",
    _BY_SA,
    "Slav Petrov, Wolfgang Seeker, Ryan McDonald, Joakim Nivre, Daniel Zeman and others",
)
_SPANISH = _treebank(
    "Spanish GSD",
    "r2.16",
    _BY_SA,
    "Miguel Ballesteros, Héctor Martínez Alonso, Ryan McDonald, Elena Pascual and others",
)
_MODELS = {
    "en_ewt_fast": (_BY_SA, [_EWT, _GUM]),
    "en_ewt_accurate": (_BY_SA, [_EWT, _GUM]),
    "en_web_fast": (_BY_SA, [_WEB_TRF, _EWT, _GUM, _LOOKUPS]),
    "fr_sequoia_fast": (_LGPL, [_SEQUOIA, _LOOKUPS]),
    "pt_bosque_fast": (_BY_SA, [_BOSQUE, _UNER, _LOOKUPS]),
    "ja_gsd_fast": (_BY_SA, [_GSD]),
    "de_gsd_fast": (_BY_SA, [_GERMAN, _LOOKUPS]),
    "es_gsd_fast": (_BY_SA, [_SPANISH, _LOOKUPS]),
    "zh_gsdsimp_fast": (
        _BY_SA,
        [_treebank("Chinese GSDSimp", "r2.16", _BY_SA, "Peng Qi and Koichi Yasuoka"), _UNER],
    ),
    "ru_gsd_fast": (
        _BY_SA,
        [
            _treebank(
                "Russian GSD",
                "r2.16",
                _BY_SA,
                "Ryan McDonald, Vitaly Nikolaev and Olga Lyashevskaya",
            ),
            _source("OpenCorpora", "https://opencorpora.org", "CC-BY-SA-3.0", "its contributors"),
        ],
    ),
    "it_markit_fast": (
        _BY_SA,
        [
            _treebank(
                "Italian MarkIT",
                "r2.16",
                "CC-BY-4.0",
                "Teresa Paccosi, Alessio Palmero Aprosio and Sara Tonelli",
            ),
            _treebank(
                "Italian ParlaMint",
                "r2.16",
                _BY_SA,
                "Chiara Alzetta, Marta Sartor, Simonetta Montemagni and Giulia Venturi",
            ),
            _LOOKUPS,
        ],
    ),
    "nl_alpino_fast": (
        _BY_SA,
        [
            _treebank(
                "Dutch Alpino",
                "r2.16",
                _BY_SA,
                "Daniel Zeman, Zdeněk Žabokrtský, Gosse Bouma and Gertjan van Noord",
            ),
            _treebank("Dutch LassySmall", "r2.16", _BY_SA, "Gosse Bouma and Gertjan van Noord"),
            _LOOKUPS,
        ],
    ),
    "ko_kaist_fast": (
        _BY_SA,
        [
            _treebank(
                "Korean Kaist",
                "r2.10",
                _BY_SA,
                "Jinho Choi, Na-Rae Han, Jena Hwang and Jayeol Chun",
            )
        ],
    ),
    "sv_talbanken_fast": (
        _BY_SA,
        [
            _treebank(
                "Swedish Talbanken", "r2.17", _BY_SA, "Joakim Nivre, Aaron Smith and Victor Norrman"
            ),
            _UNER,
            _LOOKUPS,
        ],
    ),
    "tr_boun_fast": (
        _BY_SA,
        [
            _treebank(
                "Turkish BOUN",
                "r2.18",
                _BY_SA,
                "Büşra Marşan, Furkan Akkurt, Utku Türk, Furkan Atmaca and others",
            ),
            _LOOKUPS,
        ],
    ),
    "id_gsd_fast": (
        _BY_SA,
        [
            _treebank(
                "Indonesian GSD",
                "r2.17",
                _BY_SA,
                "Ryan McDonald, Joakim Nivre, Daniel Zeman, Septina Dian Larasati and Ika Alfina",
            ),
            _LOOKUPS,
        ],
    ),
    "uk_parlamint_fast": (
        _BY_SA,
        [
            _treebank(
                "Ukrainian ParlaMint", "r2.15", _BY_SA, "Maria Shvedova and Arsenii Lukashevskyi"
            )
        ],
    ),
    "da_ddt_fast": (
        _BY_SA,
        [
            _treebank(
                "Danish DDT",
                "r2.17",
                _BY_SA,
                "Anders Johannsen, Héctor Martínez Alonso and Barbara Plank",
            ),
            _UNER,
            _LOOKUPS,
        ],
    ),
    "ro_rrt_fast": (
        _BY_SA,
        [
            _treebank(
                "Romanian RRT",
                "r2.16",
                _BY_SA,
                (
                    "Verginica Barbu Mititelu, Elena Irimia, Cenel-Augusto Perez, Radu Ion, Radu "
                    "Simionescu and Martin Popel"
                ),
            ),
            _LOOKUPS,
        ],
    ),
    "fa_perdt_fast": (
        _BY_SA,
        [
            _treebank(
                "Persian PerDT",
                "r2.16",
                _BY_SA,
                "Mohammad Sadegh Rasooli, Pegah Safari, Amirsaeid Moloodi and Alireza Nourian",
            )
        ],
    ),
    "sl_ssj_fast": (
        _BY_SA,
        [
            _treebank(
                "Slovenian SSJ", "r2.18", _BY_SA, "Kaja Dobrovoljc, Tomaž Erjavec and Simon Krek"
            )
        ],
    ),
    "nb_bokmaal_fast": (
        _BY_SA,
        [
            _treebank(
                "Norwegian Bokmaal",
                "r2.16",
                _BY_SA,
                "Lilja Øvrelid, Fredrik Jørgensen, Petter Hohle, Thea Tollersrud and others",
            ),
            _LOOKUPS,
        ],
    ),
}


def of_bundled(name: str) -> Credits:
    license, sources = _MODELS[name]
    own = _source(
        f"{name}, from spacy-fastdep",
        f"https://spdx.org/licenses/{license}.html",
        license,
        "spacy-fastdep, and the authors of the texts in spacy_fastdep/pretrained/README.md",
    )
    return Credits(license, [own, *map(dict, sources)])
