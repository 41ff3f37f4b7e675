"""Word classes that the rules name. A phrase is in the classes of its head word."""

from functools import lru_cache

ANY = ""
_VERBS = "VB VBD VBG VBN VBP VBZ AUX AUXG BES HVS"
_NOUNS = "NN NNS NNP NNPS"
_MONTHS = """january february march april may june july august september october november december
    jan. feb. mar. apr. aug. sep. sept. oct. nov. dec."""

# class: (tags, lower-cased words)
WORD_CLASSES = {
    "punct": (", . : `` '' -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- HYPH NFP", ANY),
    "noun": (_NOUNS, ANY),
    "name": ("NNP NNPS", ANY),
    "number": ("CD", ANY),
    "verb": (f"{_VERBS} MD", ANY),
    "participle": ("VBN VBG", ANY),
    "adjective": ("JJ JJR JJS", ANY),
    "particle": ("RP", ANY),
    "be": (_VERBS, "be am is are was were been being 'm 's 're s m re ai art"),
    "have": (_VERBS, "have has had having 've 'd ve"),
    "do": (_VERBS, "do does did"),
    "get": (_VERBS, "get gets got gotten getting"),
    "linking": (
        _VERBS,
        """become becomes became becoming remain remains remained remaining seem seems seemed
        seeming appear appears appeared appearing stay stays stayed staying""",
    ),
    "saying": (
        _VERBS,
        """say says said saying ask asks asked add adds added tell tells told write writes wrote
        explain explains explained reply replies replied note notes noted state states stated
        recall recalls recalled argue argues argued think thinks thought""",
    ),
    "telling": (
        _VERBS,
        """tell tells told telling ask asks asked asking inform informs informed remind reminds
        reminded convince convinced persuade persuaded assure assured warn warned teach teaches
        taught urge urges urged advise advised allow allows allowed allowing""",
    ),
    "naming": (
        _VERBS,
        """call calls called calling name names named naming consider considers considered elect
        elected appoint appointed dub dubbed title titled entitled term termed declare declared""",
    ),
    "asking": (
        _VERBS,
        """ask asks asked asking wonder wonders wondered wondering know knows knew known see check
        decide determine doubt remember""",
    ),
    "spending": (
        _VERBS,
        """spend spends spent spending take takes took taken taking waste wastes wasted wasting
        have has had having need needs needed""",
    ),
    "negation": ("RB", "not n't nt never"),
    "not": ("RB", "not n't nt"),
    "it": ("PRP", "it"),
    "by": ("IN", "by"),
    "complementizer": ("IN DT WDT", "that whether for"),
    "if": ("IN", "if"),
    "when": ("WRB", "when whenever where wherever"),
    "free_relative": ("WP WDT", "what whatever whoever whichever"),
    "correlative": ("CC DT PDT RB", "both either neither"),
    "etc": (ANY, "etc. etc"),
    "slash": ("SYM HYPH CC", "/"),
    "magnitude": ("CD", "hundred thousand million billion trillion"),
    "percent": (ANY, "%"),
    "indefinite": (
        "NN",
        """anybody anyone anything everybody everyone everything nobody none nothing somebody
        someone something""",
    ),
    "month": ("NNP", _MONTHS),
    "time": (
        _NOUNS,
        f"""{_MONTHS} monday tuesday wednesday thursday friday saturday sunday today tonight
        yesterday tomorrow morning afternoon evening night day days week weeks weekend month months
        year years quarter decade decades century time times hour hours minute minutes moment
        spring summer autumn fall winter season""",
    ),
    "title": (
        "NNP",
        """mr. mr mrs. mrs ms. ms miss dr. dr prof. professor sir lady lord president senator sen.
        rep. gov. governor gen. general judge justice king queen prince princess pope saint st.
        rev. captain capt. col. lt. chairman minister secretary mayor""",
    ),
    # The Penn Treebank tags every word of a name as a proper noun.
    "proper_adjective": (
        "NNP",
        """african american arab asian atlantic australian big black british canadian catholic
        central chinese christian civic civil democratic dutch eastern economic english
        environmental european federal financial first foreign free french german global golden
        grand great greater greek high historic historical holy human independent indian industrial
        international irish islamic italian japanese jewish korean legislative liberal little local
        medical mexican middle modern municipal muslim national natural new northern old olympic
        political polish presidential public red regional republican roman royal russian second
        social southern soviet spanish special supreme third united upper western white""",
    ),
    # A name that ends in one of these is built like an ordinary noun phrase.
    "institution": (
        "NNP",
        """academy act administration age agency airlines airport army assembly association
        authority avenue award bank bay beach board boulevard bridge building bureau canal castle
        cathedral center centre church city club co. coast college commission committee company
        conference congress convention corp. corporation council county court cup day department
        district east empire exchange federation festival force forest foundation fund gallery
        garden government group hall harbor harbour highway hill hospital hotel house inc. index
        institute island journal kingdom lake league library ltd. market ministry mountain museum
        network news ocean office organization palace park party post press prize program project
        province railway region republic reserve review river road school sea service society
        square stadium state station street system temple theater theatre times tower union
        university valley war""",
    ),
}

_CLASSES = {
    name: (frozenset(tags.split()), frozenset(words.split()))
    for name, (tags, words) in WORD_CLASSES.items()
}


@lru_cache(maxsize=4096)
def word_classes(tag: str, word: str) -> frozenset[str]:
    spelling = word.lower().replace("’", "'")
    return frozenset(
        name
        for name, (tags, words) in _CLASSES.items()
        if (not tags or tag in tags) and (not words or spelling in words)
    )
