#include "core/text/assembly.h"

namespace equant::tokenizing {
namespace {

constexpr size_t kLongestPadding = 1 << 20;

}  // namespace

Assembly::Assembly(Description& file)
    : m_longest(member<size_t>(file["truncation"], "max_length")),
      m_strategy(member<std::string>(file["truncation"], "strategy", "LongestFirst")),
      m_cutsLeft(member<std::string>(file["truncation"], "direction") == "Left"),
      m_multiple(member<size_t>(file["padding"], "pad_to_multiple_of")),
      m_padId(member<int64_t>(file["padding"], "pad_id")),
      m_padType(member<int64_t>(file["padding"], "pad_type_id")),
      m_padsLeft(member<std::string>(file["padding"], "direction") == "Left") {
    if (file["padding"].contains("strategy")) m_padded = member<size_t>(file["padding"]["strategy"], "Fixed");
    if (std::max(m_padded, m_multiple) > kLongestPadding)
        refusePart("padding", std::to_string(std::max(m_padded, m_multiple)));
    for (const Description& token : file["added_tokens"]) {
        const auto name = member<std::string>(token, "content");
        if (!file["padding"].contains("pad_id") && (name == "<pad>" || name == "[PAD]"))
            m_padId = member<int64_t>(token, "id");
    }
    readProcessor(file["post_processor"], 0);
}

std::vector<Assembly::Slot> Assembly::readTemplate(const Description& processor, const char* key, size_t lastText) {
    std::vector<Slot> slots;
    for (const Description& entry : processor.at(key)) {
        const bool isText = entry.contains("Sequence");
        const Description& part = entry.at(isText ? "Sequence" : "SpecialToken");
        const auto name = part.at("id").get<std::string>();
        slots.push_back({isText ? Ids() : processor.at("special_tokens").at(name).at("ids").get<Ids>(),
                         member<int64_t>(part, "type_id"),
                         isText ? std::optional(name == "A" ? 0 : lastText) : std::nullopt});
    }
    return slots;
}

void Assembly::readProcessor(const Description& processor, int depth) {
    const auto type = member<std::string>(processor, "type");
    if (processor.is_null() || type == "ByteLevel") return;
    if (type == "Sequence" && depth < kDeepestSequence) {
        for (const Description& part : processor.at("processors")) readProcessor(part, depth + 1);
    } else if (type == "BertProcessing" || type == "RobertaProcessing") {
        const Ids start{processor.at("cls").at(1).get<int64_t>()};
        const Ids end{processor.at("sep").at(1).get<int64_t>()};
        const int64_t second = type == "BertProcessing" ? 1 : 0;
        m_templates.fill({{start}, {.text = 0}, {end}});
        m_templates[1].insert(m_templates[1].end(),
                              {{second == 0 ? end : Ids()}, {.type = second, .text = 1}, {end, second}});
    } else if (type == "TemplateProcessing") {
        m_templates = {readTemplate(processor, "single", 0), readTemplate(processor, "pair", 1)};
    } else {
        refusePart("post_processor", type);
    }
}

void Assembly::truncate(std::vector<Ids>& texts, size_t room) const {
    std::array<size_t, 2> sizes{texts[0].size(), texts.size() > 1 ? texts[1].size() : 0};
    // This one keeps what it can, and the other gets the rest.
    size_t spared = sizes[0] > sizes[1] ? 1 : 0;
    if (m_strategy != "LongestFirst" && texts.size() > 1) spared = m_strategy == "OnlyFirst" ? 1 : 0;
    sizes[spared] = std::min(sizes[spared], m_strategy == "LongestFirst" ? room / 2 : room);
    sizes[1 - spared] = std::min(sizes[1 - spared], room - sizes[spared]);
    for (size_t i = 0; i < texts.size(); ++i) {
        if (m_cutsLeft) texts[i].erase(texts[i].begin(), texts[i].end() - ptrdiff_t(sizes[i]));
        texts[i].resize(sizes[i]);
    }
}

void Assembly::pad(Encoding& encoding, size_t length) const {
    const size_t missing = length - std::min(length, encoding.ids.size());
    for (size_t& start : encoding.starts) start += m_padsLeft ? missing : 0;
    for (const auto& [list, value] : {std::pair(&encoding.ids, m_padId), std::pair(&encoding.types, m_padType),
                                      std::pair(&encoding.mask, int64_t(0))})
        list->insert(m_padsLeft ? list->begin() : list->end(), missing, value);
}

Encoding Assembly::assemble(std::vector<Ids> texts, TokenLimits limits) const {
    const std::vector<Slot>& slots = m_templates.at(texts.size() - 1);
    size_t specials = 0;
    for (const Slot& slot : slots) specials += slot.special.size();
    const size_t longest = std::min(limits.most > 0 ? limits.most : SIZE_MAX,
                                    m_longest > 0 && !limits.isExact && limits.cutsAsFiled ? m_longest : SIZE_MAX);
    const size_t room = longest - std::min(longest, specials);
    Encoding encoding{.wasCut = texts[0].size() + (texts.size() > 1 ? texts[1].size() : 0) > room};
    if (encoding.wasCut) truncate(texts, room);
    for (const Slot& slot : slots) {
        const Ids& ids = slot.text ? texts[*slot.text] : slot.special;
        if (slot.text) encoding.starts.at(*slot.text) = encoding.ids.size();
        encoding.ids.insert(encoding.ids.end(), ids.begin(), ids.end());
        encoding.types.resize(encoding.ids.size(), slot.type);
        requireShortEnough(encoding.ids.size());
    }
    encoding.mask.assign(encoding.ids.size(), 1);
    size_t length = m_padded > 0 && limits.padsAsFiled ? m_padded : encoding.ids.size();
    if (m_multiple > 0) length = (length + m_multiple - 1) / m_multiple * m_multiple;
    pad(encoding, limits.isExact ? limits.most : std::min(length, limits.most > 0 ? limits.most : length));
    return encoding;
}

}  // namespace equant::tokenizing
