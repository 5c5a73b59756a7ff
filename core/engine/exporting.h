#pragma once

#include "core/base/delivery.h"
#include "core/document/document.h"

namespace equant {

/// Checks the target's rules, writes the model, loads it back, and fills in all of `evaluation` from that file. The
/// output appears only once all of that has succeeded.
Document exportModel(const Document& document, const Path& output, const Context& context = {});
/// The same as one part of a delivery, whose files the caller has checked and commits.
Document draftExport(const Document& document, const Path& output, Delivery& delivery, const Context& context);
/// The same checks and figures as an export, without keeping a file.
Document verify(const Document& document, const Context& context = {});
/// A model that the target refuses still has an accuracy. This gives that, with the refusal as a finding.
Document verifyOrMeasure(Document document, const Context& context = {});

}  // namespace equant
