"""Tokenised UTF-8 to the engine's arrays, with no Doc: what `DocReader` gives for Docs."""
from libc.stdint cimport int8_t, int32_t, uint8_t

from .spacing cimport SPACE_AFTER, count_line_breaks, follow_word, open_text
from .tokenizer.splitter cimport STARTS_TOKEN
from .wrapping cimport unwrap_text

import numpy

from .lexicon import features_of
from .words import Words


def find_words(lexicon, const uint8_t[::1] data not None, tokens, bint finds_sentences):
    """The `Words` and `Types` of any tokenizer's `Tokens`. Without `finds_sentences`, each text is
    one sentence."""
    if [0, *tokens.bounds, len(tokens.spans)] != sorted([0, *tokens.bounds, len(tokens.spans)]):
        raise ValueError("the texts' bounds do not fit the words")
    types = lexicon.of_spans(data, tokens.spans)
    if tokens.forms is not None:
        codes, forms = tokens.forms.codes, lexicon.of_strings(tokens.forms.values)
        types.addresses[codes > 0] = forms.addresses[codes[codes > 0]]
    cdef const int32_t[:, ::1] spans = tokens.spans
    cdef int32_t[::1] bounds = numpy.array(tokens.bounds, "int32")
    cdef uint8_t[::1] marks = tokens.token_starts.astype("uint8")
    if marks.shape[0] != spans.shape[0]:
        raise ValueError("the tokens' starts do not fit the words")
    all_flags, all_starts = (numpy.zeros(spans.shape[0], kind) for kind in ("uint8", "int8"))
    cdef uint8_t[::1] flags = all_flags
    cdef int8_t[::1] starts = all_starts
    cdef Cuts cuts = Cuts(spans.shape[0], <int32_t*>&spans[0, 0], &marks[0], NULL, &bounds[0])
    find_spacing(&flags[0], &starts[0], &cuts, &data[0], bounds.shape[0] - 1, finds_sentences)
    return Words(features_of(types), all_flags, all_starts), types


cdef void find_spacing(
    uint8_t* flags, int8_t* starts, const Cuts* cuts, const uint8_t* text, int32_t n_texts,
    bint finds_sentences,
) noexcept nogil:
    cdef const int32_t* spans = cuts.spans
    cdef const uint8_t* marks = cuts.marks
    cdef int32_t number, first, end, gap, start
    cdef Py_ssize_t word
    for number in range(n_texts):
        first, end = cuts.bounds[number], cuts.bounds[number + 1]
        if first == end:
            continue
        open_text(&flags[first], &starts[first])
        for word in range(first + 1, end):
            gap, start = spans[2 * word - 1], spans[2 * word]
            follow_word(
                &flags[word], &starts[word], start > gap,
                count_line_breaks(text + gap, text + start), 0 if finds_sentences else -1,
            )
        unwrap_text(text, spans, flags, first, end)
        for word in range(first + 1, end):
            # The words of French "du" share a span. They count as spaced, as they do in training,
            # but not until the lines have been measured.
            flags[word - 1] |= SPACE_AFTER * (spans[2 * word] < spans[2 * word - 1])
            # A sentence can't start inside a token.
            starts[word] = starts[word] if marks[word] & STARTS_TOKEN else -1
