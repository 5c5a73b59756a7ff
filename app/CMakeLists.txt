find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS request/*.cpp)
add_library(equant_request STATIC ${sources})
target_link_libraries(equant_request PUBLIC equant_core CLI11::CLI11)
# Argument parsing is slow to compile and never hot.
target_compile_options(equant_request PUBLIC $<${gnu_like}:-O0>)
compile_by_folder(equant_request)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "studio_main\\.cpp$")
add_executable(equant ${sources})
target_link_libraries(equant PRIVATE equant_request)
compile_by_folder(equant)

add_subdirectory(manual)
add_subdirectory(python)
