#pragma once

namespace equant {

/// Has the allocator keep freed blocks for reuse. Otherwise each sample's tensors are fresh pages, and the kernel takes
/// about as long to supply them as a layer takes to fill them. It affects the whole process, so only programs call it.
void keepFreedMemory();

/// Hands what has been freed back to the system, before work that needs much memory of another kind.
void returnFreedMemory();
/// Whether a program has asked for that, and so allows other settings that reach the whole process.
bool keepsFreedMemory();

}  // namespace equant
