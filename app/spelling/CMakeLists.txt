add_library(equant_spelling STATIC command_line.cpp spellings.cpp)
target_link_libraries(equant_spelling PUBLIC equant_core)
