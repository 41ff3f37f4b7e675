from . cimport layers as ly


cdef const ly.fd_kernels* kernels_named(str name) except NULL
