# The settings with which pip builds the wheel.
set(EQUANT_BUILD_STUDIO OFF CACHE BOOL "")
set(EQUANT_BUILD_TESTS OFF CACHE BOOL "")
set(EQUANT_INSTALL OFF CACHE BOOL "")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")

# Where ./run has installed ONNX and ONNX Runtime.
if(DEFINED ENV{EQUANT_PREFIX})
    set(prefix $ENV{EQUANT_PREFIX})
elseif(DEFINED ENV{XDG_CACHE_HOME})
    set(prefix $ENV{XDG_CACHE_HOME}/equant/deps)
else()
    set(prefix $ENV{HOME}/.cache/equant/deps)
endif()
set(CMAKE_PREFIX_PATH ${prefix} $CACHE{CMAKE_PREFIX_PATH} CACHE PATH "" FORCE)
