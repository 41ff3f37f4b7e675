from html.parser import HTMLParser

from support import toy
from support.commands import error_of, succeeds


def test_a_sentence_is_parsed_and_drawn():
    assert succeeds("show", "The dog barked.").stdout.splitlines()[:5] == [
        "The dog barked.",
        "barked  root  VERB  3  bark  Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin",
        "├─ dog  nsubj  NOUN  2  dog  Number=Sing",
        "│  └─ The  det  DET  1  the  Definite=Def|PronType=Art",
        "└─ .  punct  PUNCT  4  .",
    ]


def test_part_of_a_file(tmp_path):
    path = toy.write(tmp_path / "toy.conllu")

    def ids(*options):
        trees = succeeds("show", path, *options).stdout.strip().split("\n\n")
        return [tree.partition(":")[0] for tree in trees]

    assert len(ids()) == 10 and ids("--sentences", "2-3") == ["1", "2"]
    assert ids("--sentences", "id=7") == ids("--sentences", 8) == ["7"]
    assert "no sentence 99" in error_of("show", path, "--sentences", 99)
    assert "No such file" in error_of("show", tmp_path / "missing.conllu")


def test_users_text_stays_text(tmp_path):
    bad = "<script>\x1b[2J&amp;"
    (tmp_path / "bad.conllu").write_text(
        f"# sent_id = {bad}\n1\t{bad}\t_\t{bad}\t_\t_\t2\t{bad}\t_\t_\n"
        "2\tb\t_\t_\t_\t_\t_\t_\t_\t_\n"
    )
    assert "\x1b" not in succeeds("show", tmp_path / "bad.conllu").stdout
    succeeds("show", tmp_path / "bad.conllu", "-o", tmp_path / "page.html")
    reader, tags, texts = HTMLParser(), [], []
    reader.handle_starttag, reader.handle_data = lambda tag, _: tags.append(tag), texts.append
    reader.feed((tmp_path / "page.html").read_text())
    assert "svg" in tags and "script" not in tags and texts.count(bad) == 3


def write_tree(path, heads):
    rows = (f"{n}\tw\t_\t_\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1))
    path.write_text("".join(rows))
    return path


def test_a_deep_tree_s_drawing_grows_only_with_its_words(tmp_path):
    deep = write_tree(tmp_path / "deep.conllu", range(2000))
    _, *lines = succeeds("show", deep).stdout.strip().splitlines()
    assert len(lines) == 2000 and max(map(len, lines)) < 200
    assert lines[-1].endswith("└─ w  dep  _  2000  (head 1999)")


def test_a_page_has_a_limit(tmp_path):
    wide = write_tree(tmp_path / "wide.conllu", [0, *[1] * 2100])
    assert "wide.conllu, line 1: on a page" in error_of("show", wide, "--html")


def test_no_option_is_ignored(tmp_path):
    path = toy.write(tmp_path / "toy.conllu")
    for option in (["--model", "en_ewt_accurate"], ["--lang", "fr"], ["--beam", 2]):
        assert option[0] in error_of("show", path, *option)
    assert "there is no file 'book.txt'" in error_of("show", "book.txt", "--sentences", 2)
