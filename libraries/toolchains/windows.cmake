set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
# On Windows, GCC does not align the stack for the AVX values that it stores there.
set(own_flags "-Wa,-mbig-obj -Wa,-muse-unaligned-vector-move")
# GNU's linker takes many minutes for so many sections.
set(own_linker_flags "-static -B${CMAKE_CURRENT_LIST_DIR}/linker/")
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
string(APPEND CMAKE_C_FLAGS_INIT " -DFLAC__NO_DLL")
