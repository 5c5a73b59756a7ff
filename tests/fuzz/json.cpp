#include "core/base/json.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/quant/target.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readRules(std::string_view bytes) {
    Json json = parseJson(decodeText(bytes));
    // Allowing comments and trailing commas must not change what strict JSON means.
    if (const Json strict = Json::parse(bytes, nullptr, false); !strict.is_discarded()) require(strict == json);
    takeVersion(json, 1);
    Target target;
    fromJson(json, target);
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readRules)
