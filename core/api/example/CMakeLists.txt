cmake_minimum_required(VERSION 3.25)
project(QuantizeExample LANGUAGES CXX)

set(EQUANT_GIT_URL "" CACHE STRING "Build Equant from this repository, instead of using an installed one")
if(EQUANT_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Equant GIT_REPOSITORY ${EQUANT_GIT_URL} GIT_TAG origin/HEAD)
    FetchContent_MakeAvailable(Equant)
elseif(NOT TARGET Equant::Equant)
    find_package(Equant 0.1 REQUIRED)
endif()

add_executable(quantize_example main.cpp)
target_link_libraries(quantize_example PRIVATE Equant::Equant)
