#include "core/base/json.h"
#include "core/base/text.h"
#include "core/pipeline/recipe.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readRecipe(std::string_view bytes) {
    Json json = parseJson(decodeText(bytes));
    // Allowing comments and trailing commas must not change what strict JSON means.
    if (const Json strict = Json::parse(bytes, nullptr, false); !strict.is_discarded()) require(strict == json);
    takeVersion(json, 1);
    Recipe recipe;
    fromJson(json, recipe);
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readRecipe)
