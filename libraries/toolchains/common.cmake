# What all packages share: only the libraries in `prefix` count, and all of them are linked in.
set(prefix ${CMAKE_CURRENT_LIST_DIR})
list(APPEND CMAKE_FIND_ROOT_PATH ${prefix})
list(APPEND CMAKE_PREFIX_PATH ${prefix})
foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(ENV{PKG_CONFIG_LIBDIR} ${prefix}/lib/pkgconfig)
set(PKG_CONFIG_ARGN --static)

# Errors pass through the C libraries as exceptions.
set(CMAKE_C_FLAGS_INIT "-fexceptions -ffunction-sections -fdata-sections ${own_flags}")
set(CMAKE_CXX_FLAGS_INIT "-ffunction-sections -fdata-sections ${own_flags}")
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc -Wl,--gc-sections ${own_linker_flags}")
endforeach()
set(EQUANT_PORTABLE ON)
