# For any Linux with glibc 2.28. libraries/build fills in the processor.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR @PLATFORM@)
set(tools ${CMAKE_CURRENT_LIST_DIR}/compiler/bin/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu)
set(CMAKE_C_COMPILER ${tools}-gcc)
set(CMAKE_CXX_COMPILER ${tools}-g++)
set(CMAKE_FIND_ROOT_PATH ${CMAKE_CURRENT_LIST_DIR}/compiler/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
set(own_linker_flags -pthread)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
