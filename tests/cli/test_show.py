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


def test_a_tree_deeper_than_python_s_stack(tmp_path):
    rows = (f"{n}\tw\t_\t_\t_\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 1200))
    (tmp_path / "deep.conllu").write_text("".join(rows))
    assert succeeds("show", tmp_path / "deep.conllu").stdout.count("dep") == 1199
