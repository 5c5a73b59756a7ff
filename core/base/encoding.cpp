#include "core/base/encoding.h"

#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

namespace equant {
namespace {

const char* encodingOf(std::string_view bytes) {
    // ICU ranks guesses by how common their letters are. That puts Latin-1 above UTF-8 with three accents or fewer, so
    // the sample gets four more. Below half its full confidence it often takes a table of Latin-1 for UTF-16, so there
    // the bytes are Windows' Latin-1, as they were in earlier releases.
    constexpr int32_t kConfident = 50;
    const std::string sample = std::string(bytes) + "éééé";
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
    ucsdet_setText(detector.getAlias(), sample.data(), int32_t(sample.size()), &status);
    const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
    return match != nullptr && ucsdet_getConfidence(match, &status) >= kConfident ? ucsdet_getName(match, &status)
                                                                                  : "windows-1252";
}

}  // namespace

std::string toUtf8(std::string_view bytes, const char* encoding) {
    std::string text;
    return icu::UnicodeString(bytes.data(), int32_t(bytes.size()), encoding).toUTF8String(text);
}

std::string decodeText(std::string_view bytes) {
    constexpr std::string_view kMark = "\uFEFF";
    const std::string text = toUtf8(bytes, encodingOf(bytes));
    return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

}  // namespace equant
