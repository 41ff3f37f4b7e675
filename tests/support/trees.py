"""Slow, plain definitions of what makes a tree sound. A root is its own head."""

from hypothesis import strategies as st


def ancestors(heads, word):
    found = []
    while heads[word] != word:
        word = heads[word]
        assert word not in found, "a cycle"
        found.append(word)
    return found


def is_tree(heads):
    tops = {([word] + ancestors(heads, word))[-1] for word in range(len(heads))}
    return len(tops) == 1


def is_projective(heads):
    return all(
        head in ancestors(heads, between)
        for word, head in enumerate(heads)
        for between in range(min(word, head) + 1, max(word, head))
    )


@st.composite
def any_trees(draw, max_size=14):
    order = draw(st.permutations(range(draw(st.integers(1, max_size)))))
    heads = list(range(len(order)))
    for done, word in enumerate(order[1:], 1):
        heads[word] = order[draw(st.integers(0, done - 1))]
    return heads


def arcs(doc):
    return [(token.head.i, token.dep_) for token in doc]


def annotations(doc):
    return [(t.head.i, t.dep_, t.pos_, t.tag_, t.is_sent_start) for t in doc]


def word_arcs(doc):
    """The arcs and tags, numbered as if there were no whitespace tokens."""
    words = [token for token in doc if not token.is_space]
    number = {token.i: i for i, token in enumerate(words)}
    return [(number[token.head.i], token.dep_, token.tag_) for token in words]


def assert_sound(doc):
    heads = [token.head.i for token in doc]
    for sentence in doc.sents:
        local = [head - sentence.start for head in heads[sentence.start : sentence.end]]
        assert all(0 <= head < len(sentence) for head in local)
        assert is_tree(local)
        has_words = any(not token.is_space for token in sentence)
        for token in sentence:
            assert token.dep_
            assert (token.dep_ == "ROOT") == (token.head == token)
            assert not (has_words and token.head.is_space)
    for token in doc:
        below = [i for i in range(len(doc)) if i == token.i or token.i in ancestors(heads, i)]
        assert (token.left_edge.i, token.right_edge.i) == (below[0], below[-1])
        children = [i for i in below if heads[i] == token.i != i]
        assert [child.i for child in token.children] == children
        assert token.n_lefts == sum(child < token.i for child in children)
        assert token.n_rights == sum(child > token.i for child in children)
