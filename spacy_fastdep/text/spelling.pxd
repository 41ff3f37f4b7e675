cpdef str plain(str text)
cpdef str word_key(str plain_text)
cpdef str shape_key(str plain_text)
cpdef list affix_keys(str key)
