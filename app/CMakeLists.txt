find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "studio_main\\.cpp$")
add_executable(equant ${sources})
target_link_libraries(equant PRIVATE equant_spelling CLI11::CLI11 ${UTF8PROC})
# Argument parsing is slow to compile and never hot.
target_compile_options(equant PRIVATE -O0)
