"""A sentence for each language. Its parse is model-labelled."""

# A text, and each word's form, lemma, UPOS, head and relation.
CASES = {
    "en": (
        "She reads books.",
        "She she PRON 2 nsubj, reads read VERB 0 root, books book NOUN 2 obj, . . PUNCT 2 punct",
    ),
    "fr": (
        "Le président parle du projet.",
        "Le le DET 2 det, président président NOUN 3 nsubj, parle parler VERB 0 root, "
        "de de ADP 6 case, le le DET 6 det, projet projet NOUN 3 obl, . . PUNCT 3 punct",
    ),
    "pt": (
        "Os meninos moram na cidade.",
        "Os o DET 2 det, meninos menino NOUN 3 nsubj, moram morar VERB 0 root, "
        "em em ADP 6 case, a o DET 6 det, cidade cidade NOUN 3 obl, . . PUNCT 3 punct",
    ),
    "ja": (
        "学生が本を読んだ。",
        "学生 学生 NOUN 5 nsubj, が が ADP 1 case, 本 本 NOUN 5 obj, を を ADP 3 case, "
        "読ん 読む VERB 0 root, だ た AUX 5 aux, 。 。 PUNCT 5 punct",
    ),
    "de": (
        "Die Kinder gingen zum Bahnhof.",
        "Die der DET 2 det, Kinder Kind NOUN 3 nsubj, gingen gehen VERB 0 root, "
        "zu zu ADP 6 case, dem der DET 6 det, Bahnhof Bahnhof NOUN 3 obl, . . PUNCT 3 punct",
    ),
    "es": (
        "Los niños hablan del libro.",
        "Los el DET 2 det, niños niño NOUN 3 nsubj, hablan hablar VERB 0 root, "
        "de de ADP 6 case, el el DET 6 det, libro libro NOUN 3 obl, . . PUNCT 3 punct",
    ),
    "ru": (
        "Дети читают книги.",
        "Дети ребенок NOUN 2 nsubj, читают читать VERB 0 root, книги книга NOUN 2 obj, "
        ". . PUNCT 2 punct",
    ),
    "zh": (
        "老师买了苹果。",
        "老师 老师 NOUN 2 nsubj, 买 买 VERB 0 root, 了 了 AUX 2 aux, 苹果 苹果 "
        "NOUN 2 obj, 。 。 PUNCT 2 punct",
    ),
    "it": (
        "I bambini parlano del libro.",
        "I il DET 2 det, bambini bambino NOUN 3 nsubj, parlano parlare VERB 0 root, di "
        "di ADP 6 case, il il DET 6 det, libro libro NOUN 3 obl, . . PUNCT 3 punct",
    ),
    "nl": (
        "De kinderen lezen een boek.",
        "De de DET 2 det, kinderen kind NOUN 3 nsubj, lezen lezen VERB 0 root, een een "
        "DET 5 det, boek boek NOUN 3 obj, . . PUNCT 3 punct",
    ),
    "ko": (
        "학생이 책을 읽었다.",
        "학생이 학생+이 NOUN 3 nsubj, 책을 책+을 NOUN 3 obj, 읽었다 읽+었+다 VERB 0 "
        "root, . . PUNCT 3 punct",
    ),
    "sv": (
        "Barnen läser en bok.",
        "Barnen barn NOUN 2 nsubj, läser läsa VERB 0 root, en en DET 4 det, bok bok "
        "NOUN 2 obj, . . PUNCT 2 punct",
    ),
    "tr": (
        "Çocuklar kitabı okudu.",
        "Çocuklar çocuk NOUN 3 nsubj, kitabı kitap NOUN 3 obj, okudu oku VERB 0 root, ."
        " . PUNCT 3 punct",
    ),
    "id": (
        "Anak-anak membaca buku.",
        "Anak-anak anak NOUN 2 nsubj, membaca baca VERB 0 root, buku buku NOUN 2 obj, ."
        " . PUNCT 2 punct",
    ),
    "uk": (
        "Діти читають книгу.",
        "Діти дитина NOUN 2 nsubj, читають читати VERB 0 root, книгу книга NOUN 2 obj, "
        ". . PUNCT 2 punct",
    ),
    "da": (
        "Børnene læser en bog.",
        "Børnene barn NOUN 2 nsubj, læser læse VERB 0 root, en en DET 4 det, bog bog "
        "NOUN 2 obj, . . PUNCT 2 punct",
    ),
    "ro": (
        "Copiii citesc o carte.",
        "Copiii copil NOUN 2 nsubj, citesc citi VERB 0 root, o un DET 4 det, carte "
        "carte NOUN 2 obj, . . PUNCT 2 punct",
    ),
    "fa": (
        "دانشجویان کتاب را خواندند.",
        "دانشجویان دانشجو NOUN 4 nsubj, کتاب کتاب NOUN 4 obj, را را ADP 2 case, خواندند"
        " خواند VERB 0 root, . . PUNCT 4 punct",
    ),
    "sl": (
        "Otroci berejo knjigo.",
        "Otroci otrok NOUN 2 nsubj, berejo brati VERB 0 root, knjigo knjiga NOUN 2 obj,"
        " . . PUNCT 2 punct",
    ),
    "nb": (
        "Barna leser en bok.",
        "Barna barn NOUN 2 nsubj, leser lese VERB 0 root, en en DET 4 det, bok bok NOUN"
        " 2 obj, . $. PUNCT 2 punct",
    ),
}
