from libc.stdint cimport int8_t, int32_t, uint8_t

from .tokenizer.splitter cimport Cuts


cdef void find_spacing(
    uint8_t* flags, int8_t* starts, const Cuts* cuts, const uint8_t* text, int32_t n_texts,
    bint finds_sentences,
) noexcept nogil
