#include "core/base/json.h"
#include "core/text/tokenizer.h"

// token_ids TOKENIZER.json TEXTS.json    prints the ids and their types for each entry, a list of one text or two

int main(int argc, char** argv) try {
    using namespace equant;
    if (argc != 3) return 2;
    const Tokenizer tokenizer = Tokenizer::load(argv[1]);
    for (const Json& texts : Json::parse(readFile(argv[2]))) {
        const Encoding encoding =
            tokenizer.encode(texts[0], texts.size() > 1 ? std::optional<std::string>(texts[1]) : std::nullopt);
        fmt::print("{}\n", Json::array({encoding.ids, encoding.types}).dump());
    }
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
