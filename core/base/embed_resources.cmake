# Writes `output`, which defines equant::resources() with the files below `folder` that match the remaining arguments.
function(embed_resources output folder)
    list(TRANSFORM ARGN PREPEND ${folder}/)
    file(GLOB files CONFIGURE_DEPENDS ${ARGN})
    set(entries "")
    foreach(file IN LISTS files)
        file(RELATIVE_PATH name ${folder} ${file})
        file(SIZE ${file} size)
        file(READ ${file} digits HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
        string(APPEND entries "        {\"${name}\", {\"${escaped}\", ${size}}},\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    endforeach()
    file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "core/base/resources.h"

const std::map<std::string, std::string_view>& equant::resources() {
    static const std::map<std::string, std::string_view> files{
@entries@    };
    return files;
}

std::string_view equant::version() { return "@PROJECT_VERSION@"; }
]])
    set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS $<${gnu_like}:-Wno-overlength-strings>)
endfunction()
